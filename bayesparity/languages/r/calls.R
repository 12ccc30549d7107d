# Finding the user's function, and answering one call.

find_function <- function(name, package) {
  if (is.null(package)) return(get0(name, globalenv(), mode = "function", inherits = FALSE))
  exported <- package == "base" || name %in% getNamespaceExports(package)
  found <- if (exported) getExportedValue(package, name) else asNamespace(package)[[name]]
  if (is.function(found)) found
}

function_names <- function(package) {
  if (!is.null(package)) return(getNamespaceExports(package))
  as.character(names(Filter(is.function, global_values())))
}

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

# A job is what loader.py has prepared: statements to run, code to evaluate after them, and outputs to read.
# `...` holds the values of the job's `varying` arguments. With no seed, `begin` has been called already.
answer <- function(job, seed, ...) {
  # A sourced file finds its own path at `sys.frame(1)$ofile`.
  ofile <- state$script
  varying <- list(...)
  names(varying) <- job$varying
  if (!is.null(seed)) begin(seed)
  guarded({
    arguments <- c(job$fixed, varying)
    state$arguments <- arguments
    if (is.null(job$code)) read_outputs(job, run_file(job$statements), globalenv()) else run_code(job, arguments)
  })
}

run_code <- function(job, arguments) {
  if (length(job$statements)) {
    forget(job$stale)
    run_file(job$statements)
    set_tripwires(job$stale)
  }
  scope <- list2env(arguments[job$in_scope], parent = globalenv())
  if (!length(job$outputs)) return(eval_compiling(job$code, scope))
  read_outputs(
    job,
    if ((result <- withVisible(eval_compiling(job$code, scope)))$visible && is_heard()) print(result$value),
    c(if (is.list(result$value)) result$value, as.list(scope), global_values())
  )
}

read_outputs <- function(job, action, holder) {
  printed <- if ("stdout" %in% job$outputs) list(stdout = printed_by(action))
  force(action)
  c(pick(holder, setdiff(job$outputs, "stdout")), printed)[job$outputs]
}

run_trial <- function(statements, arguments, seed) {
  ofile <- state$script
  begin(seed)
  state$arguments <- arguments
  guarded(run_file(statements))
}

attach_package <- function(package) guarded({
  library(package, character.only = TRUE)
  NULL
})

used_versions <- function() {
  loaded <- sort(setdiff(loadedNamespaces(), c("base", state$bundled)))
  versions <- vapply(loaded, function(name) getNamespaceVersion(name)[[1L]], "")
  list(c("R", loaded), c(as.character(getRversion()), versions))
}
