# Finding the user's function, and answering one call.

find_function <- function(name, package) {
  if (is.null(package)) return(get0(name, globalenv(), mode = "function", inherits = FALSE))
  exported <- package == "base" || name %in% getNamespaceExports(package)
  found <- if (exported) getExportedValue(package, name) else asNamespace(package)[[name]]
  if (is.function(found)) found
}

# Leaves its parameters in `state$parameters` or, if there is no such function, the names of those that there are.
read_function <- function(name, package) guarded({
  fun <- find_function(name, package)
  providers <- intersect(run$providers, names(plan$postponed))
  if (is.null(fun) && length(providers)) trip(providers)
  state$parameters <- if (!is.null(fun)) {
    parameters_of(fun, name)
  } else if (is.null(package)) {
    as.character(names(Filter(is.function, global_values())))
  } else {
    getNamespaceExports(package)
  }
  NULL
})

# As far as the file's text shows them.
parameters_seen <- function(name) {
  definition <- Find(function(statement) statement$defines && name %in% statement$assigns, plan$seen, right = TRUE)
  as.character(names(assignment_chain(definition$code)$value[[2L]]))
}

names_read_by <- function(text) guarded({
  statements <- parse_statements(strsplit(text, "\n", fixed = TRUE)[[1L]], "r_code")
  found <- names_in(as.call(c(as.name("{"), lapply(statements, `[[`, "code"))))
  words <- if (any(c(LOOKING_UP, "as.formula") %in% found$calls)) strsplit(as.character(found$strings), "[^[:alnum:]._]+")
  as.character(c(found$reads, found$calls, unlist(words)))
})

file_draws <- function() isTRUE(plan$draws)

# Whether each parameter is required, by name. A generic also has those of its default method.
parameters_of <- function(fun, name) {
  parameters <- as.list(formals(args(fun)))
  if (nzchar(name) && "UseMethod" %in% all.names(body(fun))) {
    method <- utils::getS3method(name, "default", optional = TRUE, envir = environment(fun))
    if (is.function(method)) parameters <- c(parameters, formals(args(method)))
  }
  vapply(parameters[!duplicated(names(parameters))], identical, TRUE, quote(expr = ))
}

# Code that calls `f(x = x)` for each argument in scope: the values themselves would swamp `match.call()`. Naming a
# parameter in `withheld` with no value keeps R from matching it partially.
call_of <- function(name, package, given, withheld) {
  head <- as.name(name)
  if (!is.null(package)) {
    exported <- package == "base" || name %in% getNamespaceExports(package)
    head <- call(if (exported) "::" else ":::", as.name(package), head)
  }
  arguments <- c(lapply(given, as.name), rep(list(quote(expr = )), length(withheld)))
  as.expression(as.call(c(head, structure(arguments, names = c(given, withheld)))))
}

# A job is what loader.py has prepared: whether to run the file afresh, code to evaluate then, and outputs to read.
# `...` holds the values of the job's `varying` arguments. With no seed, `begin` has been called already.
answer <- function(job, seed, ...) {
  # A sourced file finds its own path at `sys.frame(1)$ofile`.
  ofile <- state$script
  varying <- list(...)
  names(varying) <- job$varying
  if (!is.null(seed)) begin(seed, job$afresh)
  guarded({
    # data.table can change a data frame in place.
    arguments <- c(if (job$copies) unserialize(serialize(job$fixed, NULL, xdr = FALSE)) else job$fixed, varying)
    state$arguments <- arguments
    if (is.null(job$code)) read_outputs(job, run_file(), list(globalenv())) else run_code(job, arguments)
  })
}

begin_job <- function(job, seed) begin(seed, job$afresh)

run_code <- function(job, arguments) {
  if (job$afresh) run_file()
  scope <- list2env(arguments[job$in_scope], parent = globalenv())
  if (!length(job$outputs)) return(eval_compiling(job$code, scope))
  read_outputs(
    job,
    if ((result <- withVisible(eval_compiling(job$code, scope)))$visible && is_heard()) print(result$value),
    list(if (is.list(result$value)) result$value, scope, globalenv())
  )
}

read_outputs <- function(job, action, holders) {
  printed <- if ("stdout" %in% job$outputs) list(stdout = printed_by(action))
  force(action)
  c(pick(holders, setdiff(job$outputs, "stdout")), printed)[job$outputs]
}

# The items that `outputs` names, from the first list or environment that has each. `fit$draws` goes inside one, and
# `a_b` also finds `a.b`.
pick <- function(holders, outputs) {
  sapply(outputs, simplify = FALSE, function(output) {
    for (name in strsplit(output, "$", fixed = TRUE)[[1L]]) {
      known <- unlist(lapply(holders, names))
      found <- c(known[known == name], known[plain(known) == plain(name)])
      if (!length(found)) {
        others <- toString(sort(setdiff(known, ".Random.seed")), 200L)
        stop("there is no `", output, "` to read among: ", others, call. = FALSE)
      }
      holders <- list(Find(function(holder) found[[1L]] %in% names(holder), holders)[[found[[1L]]]])
    }
    holders[[1L]]
  })
}

# Outputs that are no items of it may be variables of a fit, which are picked once it has been converted.
read_saved <- function(path, workspace, outputs) guarded({
  stored <- if (workspace) {
    place <- new.env()
    mget(setdiff(load(path, place), ".Random.seed"), place)
  } else {
    readRDS(path)
  }
  items <- if (is.list(stored) && !inherits(stored, c("draws", "data.frame"))) names(stored)
  if (length(outputs) && all(plain(sub("[$].*", "", outputs)) %in% plain(items))) pick(list(stored), outputs) else stored
})

attach_package <- function(package) guarded({
  library(package, character.only = TRUE)
  NULL
})

used_versions <- function() {
  loaded <- sort(setdiff(loadedNamespaces(), c("base", state$bundled)))
  versions <- vapply(loaded, function(name) getNamespaceVersion(name)[[1L]], "")
  list(c("R", loaded), c(as.character(getRversion()), versions))
}
