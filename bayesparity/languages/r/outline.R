# What outline.py shows of a file, read from its text.

# The parameters of a definition, and the names in the result that it evidently returns.
outline_function <- function(statement) {
  fun <- eval(assignment_chain(statement$code)$value, baseenv())
  required <- parameters_of(fun, "")
  steps <- if (callee(body(fun)) == "{") as.list(body(fun))[-1L] else list(body(fun))
  list(parameters = names(required), required = names(which(required)), outputs = result_names(steps))
}

result_names <- function(steps, x = if (length(steps)) steps[[length(steps)]]) {
  name <- callee(x)
  if (name %in% c("return", "invisible", "(", "structure", "mcmc", "as.mcmc", "as.data.frame", "[") && length(x) > 1L) {
    return(result_names(steps, x[[2L]]))
  }
  if (name %in% c("list", "c", "data.frame", "cbind", "tibble")) {
    parts <- as.list(x)[-1L]
    labels <- if (is.null(names(parts))) character(length(parts)) else names(parts)
    self_named <- !nzchar(labels) & !name %in% c("list", "c") & vapply(parts, is.symbol, NA)
    labels[self_named] <- vapply(parts[self_named], as.character, "")
    return(setdiff(labels, c("", "stringsAsFactors", "row.names", "check.names")))
  }
  if (name %in% c("matrix", "array")) return(strings_in(x$dimnames))
  if (!is.symbol(x)) return(NULL)
  for (i in rev(seq_along(steps))) {
    step <- steps[[i]]
    if (!callee(step) %in% ASSIGNMENTS || !identical(root_of(step[[2L]]), as.character(x))) next
    if (callee(step[[2L]]) %in% c("names", "colnames", "dimnames")) return(strings_in(step[[3L]]))
    if (is.symbol(step[[2L]])) return(result_names(steps[seq_len(i - 1L)], step[[3L]]))
  }
}

is_constant <- function(x) {
  operators <- c("c", "(", "-", "+", "*", "/", "^", ":", "rep", "seq", "matrix", "diag")
  if (is.call(x)) callee(x) %in% operators && all(vapply(as.list(x)[-1L], is_constant, NA)) else is.atomic(x)
}

loop_counters <- function(x) {
  c(if (callee(x) == "for") as.character(x[[2L]]), if (is.call(x)) unlist(lapply(as.list(x), loop_counters)))
}

# For each statement, what outline.py needs as texts.
outline_file <- function(path) guarded({
  statements <- with_main_inlined(if (is_document(path)) chunk_statements(path) else statements_of(path))
  params <- if (is_document(path)) as.character(names(knitr::knit_params(read_lines(path), evaluate = FALSE)))
  constants <- Filter(function(statement) length(statement$assigns) == 1L && !statement$defines, statements)
  settings <- lapply(constants, function(statement) whole_number(assignment_chain(statement$code)$value))
  names(settings) <- vapply(constants, `[[`, "", "assigns")
  settings <- c(literals_in(statements), rev(unlist(settings)))
  summary <- list(settings = as.character(names(settings)), values = sprintf("%.0f", settings))
  c(list(summary), if (length(params)) list(list(changes = params, constant = params)), lapply(statements, function(statement) {
    parts <- if (statement$defines) {
      c(list(defines = statement$assigns, line = statement$place$line, reads = names_in(statement$code)$reads), outline_function(statement))
    } else {
      constant <- length(statement$assigns) && is_constant(assignment_chain(statement$code)$value)
      changes <- names_in(statement$code)$assigns
      changes <- changes[order(match(changes, all.names(statement$code)))]
      list(
        changes = changes, constant = if (constant) changes, counters = loop_counters(statement$code),
        reads = names_in(statement$code)$reads
      )
    }
    lapply(parts, as.character)
  }))
})
