# The whole numbers that a script passes in its own calls, which an argument can replace.

whole_number <- function(x) {
  value <- if (!missing(x) && is_constant(x)) try(eval(x, baseenv()), TRUE)
  if (is.numeric(value) && length(value) == 1L && is.finite(value) && value == round(value)) value
}

# `x` with `change(name, value)` in place of each such number, where that is not NULL. A default counts as passed.
with_literals <- function(x, definitions, change) {
  if (!is.call(x) || callee(x) %in% c("function", "quote", "~")) return(x)
  for (i in seq_along(x)[-1L]) if (is.call(x[[i]])) x[[i]] <- with_literals(x[[i]], definitions, change)
  if (callee(x) %in% c("c", "list", "data.frame", "switch", "")) return(x)
  own <- definitions[[callee(x)]]
  matched <- if (is.null(own)) x else tryCatch(match.call(own, x), error = function(condition) x)
  given <- c(as.list(matched)[-1L], if (!is.null(own)) formals(own))
  for (name in setdiff(names(given), "")) {
    if (!is.null(value <- whole_number(given[[name]])) && !is.null(new <- change(name, value))) {
      matched[[name]] <- new
      x <- matched
    }
  }
  x
}

definitions_in <- function(statements) {
  defining <- Filter(function(statement) statement$defines, statements)
  functions <- lapply(defining, function(statement) eval(assignment_chain(statement$code)$value, baseenv()))
  rev(`names<-`(functions, vapply(defining, function(statement) statement$assigns[[1L]], "")))
}

# By parameter.
literals_in <- function(statements) {
  found <- numeric()
  definitions <- definitions_in(statements)
  for (statement in statements) with_literals(statement$code, definitions, function(name, value) {
    found <<- c(found, `names<-`(value, name))
    NULL
  })
  found
}

literal_names <- function() as.character(unique(names(literals_in(plan$seen))))

with_literal_arguments <- function(statement) {
  if (!length(plan$passing) || statement$defines) return(statement)
  statement$runs <- with_literals(statement$runs, definitions_in(plan$seen), function(name, value) {
    if (!name %in% plan$passing) return(NULL)
    run$given[[name]] <- statement
    if (name %in% names(state$arguments)) state$arguments[[name]]
  })
  statement
}
