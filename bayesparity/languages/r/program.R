# A file as a list of top-level statements, and running a choice of them.

parse_statements <- function(text, path) {
  lines <- strsplit(text, "\n", fixed = TRUE)[[1L]]
  code <- tryCatch(parse(text = lines, srcfile = srcfilecopy(path, lines)), error = conditionMessage)
  if (is.character(code)) return(code)
  as.list(do.call(c, lapply(as_statements(code, attr(code, "srcref"), path), split_chunk)))
}

# documents.py puts a chunk whose `eval` option is an expression under one `if`. Each statement gets its own.
split_chunk <- function(statement) {
  x <- statement$code
  if (callee(x) != "if" || !identical(x[[2L]], quote(.chunk_runs))) return(list(statement))
  steps <- lapply(as.list(x[[3L]])[-1L], function(step) call("if", x[[2L]], step))
  as_statements(steps, attr(x[[3L]], "srcref")[-1L], statement$place$file)
}

as_statements <- function(code, references, path) {
  Map(
    function(code, reference) list(code = code, place = list(file = path, line = reference[[1L]]), source = reference),
    as.list(code), references
  )
}

# The file in `source("file.R")`, where its statements can stand in for that call.
file_sourced_by <- function(x) {
  plain <- callee(x) == "source" && length(x) > 1L && all(names(x) %in% c("", "file", "local")) &&
    (length(x) == 2L || length(x) == 3L && is.logical(x[[3L]]))
  if (plain && is.character(x[[2L]])) x[[2L]]
}

summarise_statements <- function(statements) {
  lapply(statements, function(statement) {
    chain <- assignment_chain(statement$code)
    list(
      as.character(statement$place$line), as.character(statement$source), chain$names, callee(statement$code),
      callee(chain$value), as.character(file_sourced_by(statement$code)), entry_point(statement$code)
    )
  })
}

argument_or <- function(name, own) if (name %in% names(state$arguments)) state$arguments[[name]] else own

with_arguments <- function(x, names) {
  chain <- assignment_chain(x)
  replace <- function(name, own) call("<-", as.name(name), as.call(list(argument_or, name, own)))
  if (length(chain$names) == 1L) return(replace(names, chain$value))
  # In `a <- b <- 1` the names that no argument replaces keep the value.
  as.call(c(as.name("{"), x, lapply(names, function(name) replace(name, as.name(name)))))
}

# `x` with `value` in place of each call to one of `names`.
swap_calls <- function(x, names, value) {
  if (!any(names %in% all.names(x))) return(x)
  if (callee(x) %in% names) value else if (is.call(x)) as.call(lapply(x, swap_calls, names, value)) else x
}

# `if (sys.nframe() == 0)` is how a script asks whether Rscript is running it.
as_main <- function(x) {
  if (callee(x) == "if") x[[2L]] <- swap_calls(x[[2L]], "sys.nframe", 0L)
  x
}

# These are how a script asks RStudio for its own path.
without_rstudio <- function(x) {
  swap_calls(x, c("getActiveDocumentContext", "getSourceEditorContext"), as.call(list(editor_context)))
}

editor_context <- function() {
  note("effect", "Gave the script's path in place of RStudio in {code}.")
  list(path = state$script)
}

# The function that a statement calls with no arguments, perhaps under a test of whether it runs as a script, or "".
entry_point <- function(x) {
  guards <- c("sys.nframe() == 0", "sys.nframe() == 0L", "!interactive()")
  if (callee(x) == "if" && length(x) == 3L && deparse(x[[2L]], nlines = 1L) %in% guards) x <- x[[3L]]
  if (callee(x) == "{" && length(x) == 2L) x <- x[[2L]]
  if (length(x) == 1L) callee(x) else ""
}

# The statements of a function without parameters, where running them at top level means the same as calling it.
body_statements <- function(statement) {
  definition <- assignment_chain(statement$code)$value
  body <- definition[[3L]]
  if (length(definition[[2L]]) || callee(body) != "{" || length(body) < 2L) return(list())
  steps <- as.list(body)[-1L]
  last <- steps[[length(steps)]]
  if (callee(last) == "return") steps[length(steps)] <- list(if (length(last) > 1L) last[[2L]])
  own_frame <- c("return", "on.exit", "<<-", "environment", "parent.frame", "sys.call", "sys.function")
  if (any(own_frame %in% unlist(lapply(steps, all.names)))) return(list())
  statements <- as_statements(steps, attr(body, "srcref")[-1L], statement$place$file)
  # Inside a function, only the last value can be printed.
  for (i in seq_len(length(steps) - 1L)) statements[[i]]$quiet <- TRUE
  statements
}

prepare_statement <- function(statement, replaced, main, role) {
  if (role == "omitted") statement$code <- quote(invisible())
  if (length(replaced)) statement$code <- with_arguments(statement$code, replaced)
  if (main) statement$code <- as_main(statement$code)
  if (is.call(statement$code)) statement$code <- without_rstudio(statement$code)
  # Without a source reference here, R compiles a top-level loop with no lines inside it.
  statement$code <- structure(as.expression(list(statement$code)), srcref = list(statement$source))
  c(statement, main = main, dispensable = role %in% c("dispensable", "plot"), plot = role == "plot")
}

run_statement <- function(statement) {
  result <- withVisible(eval_compiling(statement$code, globalenv()))
  if (result$visible && statement$main && is.null(statement$quiet) && is_heard()) print(result$value)
}

# A statement that only displays something does not stop the run for want of a package that only displays things.
run_if_possible <- function(statement) {
  withRestarts(
    withCallingHandlers(run_statement(statement), error = function(condition) {
      package <- if (inherits(condition, "packageNotFoundError")) {
        intersect(condition$package, DISPLAY_PACKAGES)
      } else if (statement$plot || grepl("could not find function", conditionMessage(condition), fixed = TRUE)) {
        state$absent
      }
      if (length(package) && identical(whereabouts(), statement$place)) invokeRestart("go_on", package)
    }),
    go_on = function(package) go_without(package, "Skipped {code}: ")
  )
}

go_without <- function(package, lead) {
  state$absent <- union(state$absent, package)
  note("skipped", paste0(lead, toString(package), " is not installed."))
}

# In `lapply(packages, library, character.only = TRUE)`, those after a missing one must still be attached.
excuse_display_packages <- function() {
  excused <- function(package) {
    absent <- isTRUE(package %in% DISPLAY_PACKAGES) && !nzchar(system.file(package = package))
    if (absent) go_without(package, "Skipped a package in {code}: ")
    absent
  }
  precede("base", "library", bquote(
    if (character.only && !logical.return && !missing(package) && .(excused)(package)) return(invisible())
  ))
}

# Leaves in `state$drawing` the positions of the statements that drew random numbers.
run_statements <- function(statements) {
  state$drawing <- integer()
  for (i in seq_along(statements)) {
    statement <- statements[[i]]
    state$place <- statement$place
    drew <- has_drawn()
    state$drew <- FALSE
    before <- state$seeded <- random_state()
    if (statement$dispensable) run_if_possible(statement) else run_statement(statement)
    # rm(list = ls(all.names = TRUE)) would have R seed itself from the clock.
    if (is.null(random_state())) assign(".Random.seed", before, globalenv())
    if (has_drawn()) state$drawing <- c(state$drawing, i)
    state$drew <- drew || has_drawn()
  }
}

run_file <- function(statements) {
  tryCatch(run_statements(statements), bayesparity_interrupt = function(condition) {
    if (!isTRUE(condition$status == 0)) stop(condition)
    note("info", "The file ends at {code}.")
  })
  state$place <- NOWHERE
  state$failed_at <- NULL
}

forget <- function(names) rm(list = intersect(names, names(globalenv())), envir = globalenv())

# Code can reach a variable in ways that its text does not show. If it touches one that a skipped statement would
# have changed, the call stops, and is made again once that statement has run.
set_tripwires <- function(names) {
  forget(names)
  lapply(names, function(name) makeActiveBinding(name, function(value) interrupt("needs", name), globalenv()))
  NULL
}

# The items of a list or environment that `outputs` names. `fit$draws` goes inside one, and `a_b` also finds `a.b`.
pick <- function(holder, outputs) {
  sapply(outputs, simplify = FALSE, function(output) {
    for (name in strsplit(output, "$", fixed = TRUE)[[1L]]) {
      known <- names(holder)
      found <- c(known[known == name], known[chartr(".", "_", known) == chartr(".", "_", name)])
      if (!length(found)) {
        others <- toString(sort(setdiff(known, ".Random.seed")), 200L)
        stop("there is no `", output, "` to read among: ", others, call. = FALSE)
      }
      holder <- holder[[found[[1L]]]]
    }
    holder
  })
}

read_saved <- function(path, workspace, outputs) guarded({
  if (workspace) {
    stored <- new.env()
    names <- load(path, stored)
    pick(stored, if (length(outputs)) outputs else setdiff(names, ".Random.seed"))
  } else if (length(outputs)) {
    pick(readRDS(path), outputs)
  } else {
    readRDS(path)
  }
})

parse_code <- function(text) parse(text = text, srcfile = srcfilecopy("<text>", text), keep.source = TRUE)
