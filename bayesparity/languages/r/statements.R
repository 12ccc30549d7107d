# A file as a list of top-level statements.

read_lines <- function(path, encoding = "native.enc") {
  if (grepl("[.]ipynb$", path, ignore.case = TRUE)) return(ask("notebook", path))
  connection <- file(path, "r", encoding = encoding)
  on.exit(close(connection))
  lines <- readLines(connection, warn = FALSE, skipNul = TRUE)
  # What is not UTF-8 was saved by an R on Windows.
  if (all(validUTF8(lines))) lines else iconv(lines, "CP1252", "UTF-8", sub = "byte")
}

# Each is parsed once, however often it runs.
parse_statements <- function(lines, path) {
  for (known in state$parsed[[path]]) if (identical(known$lines, lines)) return(known$statements)
  code <- tryCatch(parse(text = lines, srcfile = srcfilecopy(path, lines)), error = function(condition) {
    interrupt("parse", sub("\n.*", "", conditionMessage(condition)))
  })
  statements <- as_statements(code, attr(code, "srcref"), path)
  state$parsed[[path]] <- c(state$parsed[[path]], list(list(lines = lines, statements = statements)))
  statements
}

as_statements <- function(code, references, path) {
  Map(as.list(code), references, f = function(code, reference) {
    chain <- assignment_chain(code)
    list(
      code = code, runs = without_rstudio(code), place = list(file = path, line = reference[[1L]]), source = reference,
      assigns = chain$names, defines = length(chain$names) && callee(chain$value) == "function"
    )
  })
}

statements_of <- function(path, ...) parse_statements(read_lines(path, ...), own_path(path))

is_document <- function(path) grepl("[.][rq]md$", path, ignore.case = TRUE)

# The statements of the file in `source("file.R")`, where they can stand in for that call: it may be as busy as this one.
sourced_by <- function(x, scope) {
  if (callee(x) != "source" || !is.null(peek("source"))) return(NULL)
  given <- as.list(match.call(source, x))[-1L]
  if (!all(names(given) %in% c("file", "local", "encoding")) || is.language(given$local)) return(NULL)
  if (!all(all.names(x[-1L]) %in% c(all.vars(x), "file.path", "paste0", "paste", "here", "::"))) return(NULL)
  path <- eval(given$file, scope)
  if (!is.character(path) || !file.exists(path)) return(NULL)
  encoding <- if (is.null(given$encoding)) getOption("encoding") else eval(given$encoding, scope)
  lines <- read_lines(path, encoding)
  # A file that asks for `ofile` wants to know that source() is reading it.
  if (!any(grepl("ofile", lines, fixed = TRUE))) parse_statements(lines, own_path(path))
}

# The statements that can be seen without running any, to match arguments against.
survey <- function(statements, depth = 0L) {
  do.call(c, c(list(list()), lapply(statements, function(statement) {
    inner <- if (callee(statement$code) == "source" && depth < 10L && is_plain_path(statement$code)) {
      tryCatch(sourced_by(statement$code, baseenv()), error = function(condition) NULL)
    }
    if (is.null(inner)) list(statement) else survey(inner, depth + 1L)
  })))
}

is_plain_path <- function(x) all(all.names(x[-1L]) %in% c("file.path", "paste0"))

# `x` with `value` in place of each call to one of `names`.
swap_calls <- function(x, names, value) {
  if (!is.call(x) || !any(names %in% all.names(x))) return(x)
  if (callee(x) %in% names) value else as.call(lapply(x, swap_calls, names, value))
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

named_by <- function(statements, fields) {
  as.character(unique(unlist(lapply(statements, function(statement) names_in(statement$code)[fields]))))
}

# With a lone call such as `main()` replaced by the function's body, where that means the same.
with_main_inlined <- function(statements) {
  for (at in rev(seq_along(statements))) {
    name <- entry_point(statements[[at]]$code)
    main <- which(vapply(statements, function(statement) name %in% statement$assigns, NA))
    if (length(main) != 1L || !statements[[main]]$defines) next
    body <- body_statements(statements[[main]])
    used <- named_by(survey(statements[-c(at, main)]), c("reads", "calls", "assigns"))
    if (length(body) && !any(c(name, named_by(body, "assigns")) %in% used)) return(append(statements[-at], body, at - 1L))
  }
  statements
}

parse_code <- function(text) parse(text = text, srcfile = srcfilecopy("<text>", text), keep.source = TRUE)
