"""What is known of library code without reading it. Whatever is not listed is taken to change all that it is given."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PLOTTING = _words("matplotlib mpl_toolkits seaborn plotly bokeh altair plotnine corner scienceplots IPython")
NUMERICAL = _words("numpy scipy pandas pylab math cmath statistics random mpmath arviz xarray jax time")
"""Their results hold no reference to their arguments, unless the function is one of VIEWS or PICKS."""
WELL_BEHAVED = (
    PLOTTING
    | NUMERICAL
    | _words(
        """builtins collections contextlib copy csv dataclasses datetime decimal enum fractions functools glob io
        itertools json logging numba operator os pathlib pickle pprint re string sys tabulate textwrap tomllib tqdm
        types typing warnings yaml"""
    )
)
"""They change an argument only through CHANGE_ARGUMENT, and their objects change only through CHANGE_SELF."""

MODELLING = _words(
    """bambi cmdstanpy concurrent dynesty emcee formulaic joblib multiprocessing numpyro patsy pymc pymc3 pystan sklearn
    stan statsmodels"""
)

CHANGE_SELF = _words(
    """add append appendleft byteswap clear difference_update discard eliminate_zeros extend extendleft fill insert
    intersection_update itemset move_to_end partition pop popitem popleft put remove resize reverse rotate sort subtract
    setdefault setdiag setfield setflags sum_duplicates symmetric_difference_update update
    __setitem__ __delitem__ __setattr__ __iadd__ __imul__"""
)
CHANGE_ARGUMENT = _words(
    """at copyto delattr delitem fill_diagonal iadd iconcat imul isub itruediv next place put put_along_axis putmask
    setattr setitem shuffle"""
)
IN_PLACE_KEYWORD = re.compile(r"inplace|copy|overwrite_\w+|op_flags")
VIEWS = re.compile(
    r"""as\w*array|astype|as_strided|broadcast_to|diag|diagonal|expand_dims|flip\w*|frombuffer|\w*split|moveaxis|nditer
    |ravel|real|reshape|rollaxis|rot90|sliding_window_view|squeeze|swapaxes|to_numpy|transpose|view|require|DataFrame
    |Series|DataArray|memoryview|vars|tqdm""",
    re.VERBOSE,
)
"""They may return the memory of their first argument."""
PICKS = re.compile(r"atleast_\dd|broadcast_arrays|cast|choice|get|getattr|getitem|max|min|next|pop\w*|setdefault")
"""They may return any argument, or an item of one."""
USED_UP = re.compile(r"open|iter|map|filter|zip|enumerate|reversed|(csv|io|itertools)\..*|.*\.(open|defaultdict)")
"""Results that change merely by being read."""
NOTHING_TO_CHANGE = _words("builtins.len builtins.int builtins.float builtins.bool dataclasses.field")
"""Their results cannot be changed in place, and they call nothing that they are given."""
DYNAMIC = _words("exec eval globals __import__")
DYNAMIC_AT_TOP_LEVEL = _words("locals vars")

READS_FILE = re.compile(r"open|load\w*|read\w*|genfromtxt|fromfile|from_netcdf|open_\w+|exists|is_?file|i?glob|listdir")
WRITES_FILE = re.compile(
    r"save\w*|dump|tofile|to_(csv|excel|feather|hdf|json|netcdf|parquet|pickle)|write_(text|bytes)|urlretrieve"
)
WRITES_ANY_FILE = re.compile(r"(subprocess|shutil|zipfile|tarfile)\..*|os\.(system|popen)")
MAKES_FOLDER = _words("mkdir makedirs")
PRINTS = _words("print pprint pp display write writelines info")
HARMLESS = re.compile(
    r"""(builtins|logging|pprint|tqdm|time|gc|arviz|pylab)\..*|warnings\.warn|sys\.(exit|write|flush)
    |.*\.(assert_\w+|scatter_matrix|probplot)""",
    re.VERBOSE,
)
"""Calls that change no setting, although their result is thrown away."""
QUIET_SETTINGS = _words("seed set_printoptions set_option filterwarnings simplefilter seterr")
"""Worth running where they stand alone, but no reason to run the work around them."""
SETTER = re.compile(r"set_(?!title|[xyz]|aspect|axis|visible|facecolor|size_inches)\w+")
"""A method that changes its object, unless it is one of a plot's."""
SETTING = re.compile(r"(set|use|register|enable|disable|config|update|install)\w*|chdir|\w*filter\w*")
FILE_NAME = re.compile(r"[^\n]*\.[A-Za-z]\w{0,7}")
