# Runs a package's examples and tests, and keeps the calls that they make of the `wanted` exports with plain data.
# It is given `package`, `wanted`, `tests` (folders) and `seconds`.

local({
  MOST_CALLS <- 8L
  MOST_NUMBERS <- 1e5
  calls <- new.env()
  is_plain <- function(x) {
    if (is.data.frame(x)) all(vapply(x, is_plain, NA)) else is.atomic(x) && length(x) && !is.object(x) && !is.complex(x)
  }
  keep <- function(name, frame, parameters) try(silent = TRUE, {
    given <- Filter(function(one) !eval(call("missing", as.name(one)), frame), setdiff(parameters, "..."))
    args <- c(mget(given, frame), if ("..." %in% parameters) eval(quote(list(...)), frame))
    args <- Filter(Negate(is.null), args)
    if (length(args) && all(nzchar(names(args)), vapply(args, is_plain, NA)) && length(unlist(args, FALSE, FALSE)) <= MOST_NUMBERS) {
      form <- paste(names(args), lapply(args, function(x) if (length(x) == 1L && !is.numeric(x)) x else length(dim(x))), collapse = " ")
      if (is.null(calls[[name]][[form]]) && length(calls[[name]]) < MOST_CALLS) calls[[name]][[form]] <- args
    }
  })

  space <- asNamespace(package)
  library(package, character.only = TRUE)
  for (name in unlist(wanted)) {
    fun <- space[[name]]
    if (typeof(fun) != "closure") next
    body(fun) <- call("{", as.call(list(keep, name, quote(environment()), names(formals(fun)))), body(fun))
    for (holder in list(space, as.environment(paste0("package:", package)))) {
      unlockBinding(name, holder)
      assign(name, fun, holder)
    }
  }

  # An expectation need not hold for its calls to be real, so these only evaluate what they are given.
  lenient <- function(...) for (i in seq_len(...length())) try(...elt(i), TRUE)
  run <- function(path, parent) {
    code <- tryCatch(parse(path), error = function(condition) NULL)
    scope <- new.env(parent = parent)
    for (name in grep("^(expect_|test_that$|context$|skip)", unique(all.names(code)), value = TRUE)) scope[[name]] <- lenient
    until <- Sys.time() + seconds
    for (statement in code) {
      if (Sys.time() > until) break
      setTimeLimit(elapsed = seconds, transient = TRUE)
      try(suppressMessages(suppressWarnings(eval(statement, scope))), TRUE)
      setTimeLimit()
    }
  }
  mentions <- function(path) any(unlist(wanted) %in% tryCatch(all.names(parse(path)), error = function(condition) NULL))

  for (topic in tools::Rd_db(package)) {
    path <- tempfile(fileext = ".R")
    tools::Rd2ex(topic, path, commentDonttest = TRUE)
    if (file.exists(path) && mentions(path)) run(path, globalenv())
  }
  folders <- c(unlist(tests), system.file("tests", package = package))
  for (path in list.files(folders[nzchar(folders)], "[.][Rr]$", full.names = TRUE, recursive = TRUE)) {
    if (mentions(path) && !any(c("test_check", "test_package") %in% all.names(parse(path)))) run(path, space)
  }
  lapply(as.list(calls), function(forms) lapply(unname(forms), function(args) {
    list(args = args, flags = as.character(names(Filter(is.logical, args))))
  }))
})
