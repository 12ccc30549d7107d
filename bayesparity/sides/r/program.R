# A file as a list of top-level statements, and running a choice of them.

parse_statements <- function(text, path) {
  lines <- strsplit(text, "\n", fixed = TRUE)[[1L]]
  code <- tryCatch(parse(text = lines, srcfile = srcfilecopy(path, lines)), error = conditionMessage)
  if (is.character(code)) return(code)
  Map(
    function(code, reference) list(code = code, place = list(file = path, line = reference[[1L]]), source = reference),
    as.list(code), attr(code, "srcref")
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
      callee(chain$value), as.character(file_sourced_by(statement$code))
    )
  })
}

argument_or <- function(name, own, assigns) {
  given <- name %in% names(state$arguments)
  if (assigns || !given) force(own)
  if (given) state$arguments[[name]] else own
}

with_arguments <- function(x, names) {
  if (!callee(x) %in% ASSIGNMENTS || !is_name(x[[2L]])) return(x)
  value <- with_arguments(x[[3L]], names)
  name <- as.character(x[[2L]])
  x[3L] <- list(if (name %in% names) as.call(list(argument_or, name, value, callee(value) %in% ASSIGNMENTS)) else value)
  x
}

# `if (sys.nframe() == 0)` is how a script asks whether Rscript is running it.
as_main <- function(x) {
  swap <- function(x) if (callee(x) == "sys.nframe") 0L else if (is.call(x)) as.call(lapply(x, swap)) else x
  if (callee(x) == "if" && "sys.nframe" %in% all.names(x[[2L]])) x[[2L]] <- swap(x[[2L]])
  x
}

prepare_statement <- function(statement, replaced, main, role) {
  if (role == "omitted") statement$code <- quote(invisible())
  if (length(replaced)) statement$code <- with_arguments(statement$code, replaced)
  if (main) statement$code <- as_main(statement$code)
  # Without a source reference here, R compiles a top-level loop with no lines inside it.
  statement$code <- structure(as.expression(list(statement$code)), srcref = list(statement$source))
  c(statement, main = main, dispensable = role == "dispensable")
}

run_statement <- function(statement) {
  result <- withVisible(eval_compiling(statement$code, globalenv()))
  if (result$visible && statement$main && sink.number() > 0L) print(result$value)
}

# A statement that only displays something does not stop the run for want of a package that only displays things.
run_if_possible <- function(statement) {
  withRestarts(
    withCallingHandlers(run_statement(statement), error = function(condition) {
      package <- if (inherits(condition, "packageNotFoundError")) {
        intersect(condition$package, DISPLAY_PACKAGES)
      } else if (grepl("could not find function", conditionMessage(condition), fixed = TRUE)) {
        state$absent
      }
      if (length(package) && identical(whereabouts(), statement$place)) invokeRestart("go_on", package)
    }),
    go_on = function(package) {
      state$absent <- union(state$absent, package)
      note("skipped", paste0("Skipped {code}: ", toString(package), " is not installed."))
    }
  )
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

printed_by <- function(action) {
  connection <- rawConnection(raw(), "w")
  on.exit({
    end_sinks()
    close(connection)
  })
  # A wide table must not wrap.
  options(width = 10000L)
  sink(connection)
  force(action)
  rawToChar(rawConnectionValue(connection))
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
