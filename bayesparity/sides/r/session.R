# Running the user's code: its errors, warnings and seeds, and the state that each call starts from.

state <- new.env()
state$notes <- list()
state$place <- list(file = "", line = 0)
state$drew <- FALSE
MAX_WARNINGS <- 20L
SEED_MODULUS <- 2^31 - 1

as_frame <- function(columns, names, rows, count) {
  structure(columns, names = names, row.names = if (is.null(rows)) .set_row_names(count) else rows, class = "data.frame")
}

as_factor <- function(codes, levels, ordered) {
  structure(as.integer(codes), levels = levels, class = c(if (ordered) "ordered", "factor"))
}

# Replaces a function wherever it is looked up, `package::name` included. `wrap` is given the original.
replace_function <- function(package, name, wrap) {
  namespace <- asNamespace(package)
  original <- get0(name, namespace, inherits = FALSE)
  if (is.null(original)) return(invisible())
  replacement <- wrap(original)
  attached <- intersect(paste0("package:", package), search())
  importers <- lapply(setdiff(loadedNamespaces(), "base"), function(other) parent.env(asNamespace(other)))
  for (place in c(namespace, lapply(attached, as.environment), importers)) {
    if (!exists(name, place, inherits = FALSE) || !identical(place[[name]], original)) next
    unlockBinding(name, place)
    assign(name, replacement, place)
    lockBinding(name, place)
  }
}

# The innermost line of the user's code that is running.
whereabouts <- function() {
  for (call in rev(sys.calls())) {
    reference <- attr(call, "srcref")
    file <- attr(reference, "srcfile")
    if (is.null(file) || !nzchar(file$filename) || startsWith(file$filename, "<")) next
    path <- if (startsWith(file$filename, "/")) file$filename else file.path(file$wd, file$filename)
    return(list(file = path, line = reference[[1L]]))
  }
  state$place
}

note <- function(kind, text) {
  place <- whereabouts()
  state$notes[[paste(substr(text, 1L, 500L), place$file, place$line)]] <- c(list(kind = kind, text = text), place)
}

described <- function(condition) {
  text <- trimws(paste(conditionMessage(condition), collapse = " "))
  call <- conditionCall(condition)
  caller <- if (is.call(call)) deparse(call[[1L]], nlines = 1L)
  ours <- c("eval", "doTryCatch", "original", "withCallingHandlers")
  if (length(caller) && grepl("^[[:alpha:].][[:alnum:]._:]*$", caller) && !caller %in% ours) {
    paste0(text, " (in ", caller, ")")
  } else {
    text
  }
}

on_warning <- function(condition) {
  level <- getOption("warn")
  if (level >= 2L) return()
  text <- conditionMessage(condition)[1L]
  if (level >= 0L && length(state$warned) < MAX_WARNINGS && !text %in% state$warned) {
    state$warned <- c(state$warned, text)
    note("warning", described(condition))
  }
  tryInvokeRestart("muffleWarning")
}

on_error <- function(condition) state$failed_at <- whereabouts()

as_problem <- function(condition) {
  problem <- if (inherits(condition, "packageNotFoundError")) {
    list(kind = "package", text = condition$package)
  } else if (inherits(condition, "bayesparity_quit")) {
    list(kind = "quit", text = conditionMessage(condition))
  } else {
    list(kind = "error", text = described(condition))
  }
  state$problem <- c(problem, if (is.null(state$failed_at)) state$place else state$failed_at)
  NULL
}

# Evaluates `action`, and gives its flattened value, whether it drew and, if there is any, news for `take_news`.
guarded <- function(action) {
  state$problem <- state$failed_at <- state$warned <- NULL
  flat <- tryCatch(
    withCallingHandlers({
      compiler::enableJIT(3L)
      force(action)
      compiler::enableJIT(0L)
      flatten(action)
    }, warning = on_warning, error = on_error),
    error = as_problem, bayesparity_quit = as_problem
  )
  if (is.null(flat)) {
    compiler::enableJIT(0L)
    flat <- flatten(NULL)
  }
  flat[[1L]] <- c(has_drawn(), length(state$notes) || length(state$problem), flat[[1L]])
  flat
}

take_news <- function() {
  on.exit(state$notes <- list())
  list(problem = state$problem, notes = state$notes)
}

random_state <- function() globalenv()[[".Random.seed"]]

has_drawn <- function() state$drew || !identical(random_state(), state$seeded)

seed_generator <- function(seed, ...) {
  state$set_seed(seed, ...)
  state$seeded <- random_state()
}

# What every call starts from, so that no answer depends on which calls the worker served before.
remember_start <- function() {
  state$globals <- as.list(globalenv(), all.names = TRUE)
  state$search <- search()
  state$options <- as.list(.Options)
}

# With `own_seeds`, set.seed() does just what it says. Otherwise it is mixed with `seed`.
begin <- function(seed, own_seeds = FALSE) {
  list2env(state$globals, globalenv())
  if (length(globalenv()) > length(state$globals)) {
    rm(list = setdiff(names(globalenv()), names(state$globals)), envir = globalenv())
  }
  if (state$disturbed) undo_effects()
  state$run_seed <- if (!own_seeds) seed
  state$drew <- FALSE
  seed_generator(seed)
}

# One to one in `own` for a run. R scrambles a seed, so neighbouring ones give unrelated streams.
mixed_seed <- function(own, run) (run + (own %% SEED_MODULUS) * 48271) %% SEED_MODULUS

intercept_seeds <- function() {
  replace_function("base", "set.seed", function(original) {
    state$set_seed <- original
    function(seed, ...) {
      force(seed)
      state$drew <- has_drawn()
      if (is.null(seed)) seed <- sample.int(SEED_MODULUS, 1L)
      own <- suppressWarnings(as.integer(seed)[1L])
      if (is.na(own) || is.null(state$run_seed)) return(invisible(seed_generator(seed, ...)))
      # A loop may set thousands of seeds, and finding the line is slow.
      site <- paste(deparse(sys.call(), nlines = 1L), attr(sys.call(), "srcref")[1L], state$place$line)
      if (!site %in% state$seed_sites) {
        state$seed_sites <- c(state$seed_sites, site)
        note("seed", deparse(sys.call(), nlines = 1L))
      }
      invisible(seed_generator(mixed_seed(own, state$run_seed), ...))
    }
  })
}

find_function <- function(name, package) {
  if (is.null(package)) return(get0(name, globalenv(), mode = "function", inherits = FALSE))
  exported <- package == "base" || name %in% getNamespaceExports(package)
  found <- if (exported) getExportedValue(package, name) else asNamespace(package)[[name]]
  if (is.function(found)) found
}

function_names <- function(package) {
  if (!is.null(package)) return(getNamespaceExports(package))
  Filter(function(name) is.function(globalenv()[[name]]), names(globalenv()))
}

# Whether each parameter is required, by name. A generic also has those of its default method.
parameters_of <- function(fun, name) {
  parameters <- as.list(formals(args(fun)))
  if ("UseMethod" %in% all.names(body(fun))) {
    method <- utils::getS3method(name, "default", optional = TRUE, envir = environment(fun))
    if (is.function(method)) parameters <- c(parameters, formals(args(method)))
  }
  vapply(parameters[!duplicated(names(parameters))], identical, TRUE, quote(expr = ))
}

# `f(x = x)`, not the values themselves, which would swamp messages and `match.call()`. Naming a parameter in
# `withheld` with no value keeps R from matching it partially.
call_of <- function(fun, name, given, withheld) {
  home <- new.env(parent = globalenv())
  if (name %in% given) name <- ".function"
  home[[name]] <- fun
  arguments <- c(lapply(given, as.name), rep(list(quote(expr = )), length(withheld)))
  list(code = as.call(c(as.name(name), structure(arguments, names = c(given, withheld)))), home = home)
}

answer <- function(entry, fixed, varying) {
  guarded(eval(entry$code, list2env(c(fixed, varying), parent = entry$home)))
}

used_versions <- function() {
  loaded <- setdiff(loadedNamespaces(), c("base", state$bundled))
  c(list(R = as.character(getRversion())), sapply(sort(loaded), function(name) getNamespaceVersion(name)[[1L]], simplify = FALSE))
}
