# Running the user's code: its errors and warnings, and the state that each call starts from.

NOWHERE <- list(file = "", line = 0L)
MAX_WARNINGS <- 20L
state <- list2env(list(notes = list(), place = NOWHERE, drew = FALSE, disturbed = FALSE))
state$routing <- state$forked <- FALSE

prepare_session <- function() {
  # Without a handler, an error at top level ends a session that is not interactive.
  options(error = expression(NULL), keep.source = TRUE, keep.parse.data = FALSE)
  # These run inside the user's code, so every worker would compile them, and load the compiler to do it.
  whereabouts <<- compiler::cmpfun(whereabouts)
  route <<- compiler::cmpfun(route)
  # Each worker then makes a temporary folder of its own.
  unlink(tempdir(), recursive = TRUE)
  intercept_seeds()
  intercept_displays()
  intercept_installers()
  intercept_quit()
  intercept_files()
  hide_capture()
  excuse_display_packages()
  state$bundled <- c(loadedNamespaces(), "grid", "parallel", "splines", "stats4", "tcltk", "tools")
}

# The innermost line of the user's code that is running.
whereabouts <- function() {
  for (call in rev(sys.calls())) {
    reference <- attr(call, "srcref")
    file <- attr(reference, "srcfile")
    if (is.null(file) || !nzchar(file$filename) || startsWith(file$filename, "<")) next
    path <- if (startsWith(file$filename, "/")) file$filename else file.path(file$wd, file$filename)
    return(list(file = without_mirror(path), line = reference[[1L]]))
  }
  state$place
}

# `{code}` in the text stands for the line that is running.
note <- function(kind, text, place = whereabouts()) {
  state$notes[[paste(substr(text, 1L, 500L), place$file, place$line)]] <- c(kind, text, place$file, place$line)
}

described <- function(condition) {
  text <- iconv(enc2utf8(paste(conditionMessage(condition), collapse = " ")), "UTF-8", "UTF-8", sub = "byte")
  text <- without_mirror(trimws(text))
  call <- conditionCall(condition)
  caller <- if (is.call(call)) deparse(call[[1L]], nlines = 1L) else ""
  ours <- c("eval", "doTryCatch", "original", "withCallingHandlers", "withVisible")
  named <- grepl("^[[:alpha:].][[:alnum:]._:]*$", caller) && !caller %in% ours && !grepl(caller, text, fixed = TRUE)
  if (named) paste0("in ", caller, "(): ", text) else text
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

# Stops the user's code with something that is not an error, so that its own try() cannot carry on.
interrupt <- function(kind, message, ...) {
  state$failed_at <- whereabouts()
  classes <- c(paste0("bayesparity_", c(kind, "interrupt")), "condition")
  stop(structure(list(message = message, kind = kind, ...), class = classes))
}

problem_of <- function(condition, place) {
  if (inherits(condition, "bayesparity_failure")) return(condition$problem)
  problem <- if (inherits(condition, "packageNotFoundError")) {
    c("package", condition$package)
  } else if (inherits(condition, "bayesparity_interrupt")) {
    c(condition$kind, conditionMessage(condition))
  } else {
    c("error", described(condition))
  }
  if (is.null(place)) place <- state$place
  c(problem, place$file, place$line)
}

as_problem <- function(condition) {
  causes <- take_trip()
  # A statement that was cut may have been about to attach or define the name.
  if (is_undefined(condition) || is_undefined(condition$cause)) {
    causes <- c(causes, intersect(run$providers, names(plan$postponed)))
  }
  state$problem <- if (length(causes)) problem_behind(causes) else problem_of(condition, state$failed_at)
  flatten(NULL, flags())
}

# Evaluates `action`. The flattened value comes after two flags: whether it drew, and whether `take_news` has any.
guarded <- function(action) {
  state$problem <- state$failed_at <- state$warned <- NULL
  tryCatch(
    withCallingHandlers(warning = on_warning, error = on_error, {
      action
      if ((state$forked || !is.null(state$tripped)) && length(causes <- take_trip())) trip(causes)
      flatten(action, flags())
    }),
    error = as_problem, bayesparity_interrupt = as_problem
  )
}

flags <- function() c(has_drawn(), length(state$notes) || length(state$problem))

# The compiler is on for the user's code alone: see embed.py.
eval_compiling <- function(code, scope) {
  on.exit(compiler::enableJIT(0L))
  compiler::enableJIT(3L)
  eval(code, scope)
}

take_news <- function() {
  on.exit(state$notes <- list())
  list(as.character(state$problem), as.character(state$absent), as.character(unlist(state$notes, use.names = FALSE)))
}

# Makes the session as it is now the one that each run of the file starts from.
remember_start <- function() {
  state$start <- list(globals = global_values(), search = search(), options = as.list(.Options))
  NULL
}

global_values <- function() {
  mget(Filter(function(name) !bindingIsActive(name, globalenv()), names(globalenv())), globalenv())
}

start_afresh <- function() {
  start <- state$start
  forget(names(globalenv()))
  list2env(start$globals, globalenv())
  for (name in search()[duplicated(search()) | !search() %in% start$search]) {
    suppressWarnings(detach(name, character.only = TRUE, force = TRUE))
  }
  if (!identical(as.list(.Options), start$options)) {
    # Options that a package set as it loaded must stay, since it will not load again.
    added <- setdiff(names(.Options), c(names(start$options), state$package_options))
    options(c(start$options, sapply(added, function(name) NULL, simplify = FALSE)))
    state$start$options <- as.list(.Options)
  }
  state$set_seed(0L, "default", "default", "default")
  if (!is.null(start$globals$.Random.seed)) assign(".Random.seed", start$globals$.Random.seed, globalenv())
}

# Seeds a run. Variables and options stay as the last call left them, unless it starts `afresh`.
begin <- function(seed, afresh) {
  if (afresh) start_afresh()
  if (length(state$temporary)) unlink(state$temporary)
  state$temporary <- NULL
  if (state$disturbed) undo_effects()
  state$place <- NOWHERE
  state$run_seed <- seed
  # Counts down, far from the seeds that people choose, for each generator that would otherwise use the clock.
  state$streams <- -1e6
  state$drew <- FALSE
  seed_generator(seed)
}
