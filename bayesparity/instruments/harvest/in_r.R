# Notes the first call of each function that the script defines.

MOST_BYTES <- 5e7
log <- new.env()

is_data <- function(x) is.null(x) || is.atomic(x) || is.list(x) && !inherits(x, "ggplot") && all(vapply(x, is_data, NA))

enter <- function(name, frame, parameters) {
  if (!is.null(log[[name]])) return(FALSE)
  log[[name]] <- list()
  given <- Filter(function(one) !eval(call("missing", as.name(one)), frame), parameters)
  values <- sapply(given, function(one) if (one != "...") try(frame[[one]], TRUE) else emptyenv(), simplify = FALSE)
  text <- function(one) {
    fun <- values[[one]]
    if (!is.function(fun) || !is.primitive(fun) && !identical(environment(fun), topenv(environment(fun)))) return("")
    own <- Filter(function(other) identical(peek(other), fun), names(globalenv()))
    paste(if (length(own)) own[[1L]] else deparse(eval(call("substitute", as.name(one)), frame)), collapse = "\n")
  }
  is_value <- vapply(values, function(x) is_data(x) && !inherits(x, "try-error"), NA)
  log[[name]] <- list(values = values[is_value], code = sapply(given[!is_value], text, simplify = FALSE))
  TRUE
}

leave <- function(name, result) if (is_data(result)) log[[name]]$result <- result

state$rewrite <- function(statement) {
  code <- statement$runs
  if (!statement$defines || length(statement$assigns) > 1L) return(code)
  name <- statement$assigns
  entering <- as.call(list(enter, name, quote(environment()), as.character(names(code[[3L]][[2L]]))))
  leaving <- call("on.exit", as.call(list(leave, name, quote(returnValue()))))
  code[[3L]][[3L]] <- call("{", call("if", entering, leaving), code[[3L]][[3L]])
  code
}

list(
  start = function() rm(list = names(log), envir = log),
  stop = function() {
    variables <- global_values()
    variables <- variables[!startsWith(as.character(names(variables)), ".")]
    list(Filter(function(x) is_data(x) && utils::object.size(x) < MOST_BYTES, variables), as.list(log))
  }
)
