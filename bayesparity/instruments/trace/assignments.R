# Watching the assignments and arithmetic in the user's code, which finds these on the search path before base R's.

MOST_VALUES_A_PLACE <- 2000L
MOST_STEPS <- 300000L
MOST_PARTS_A_STATEMENT <- 300L
ARITHMETIC <- c("+", "-", "*", "/", "^", "%*%", "sum", "mean", "sqrt", "log", "exp", "solve", "rowSums", "colSums", "cumsum")
log <- new.env()
log$room <- log$steps <- 0
search_path <- as.environment("Autoloads")

# Matrices go by row, as NumPy's do.
numbers_of <- function(value, depth = 0L) {
  if (is.data.frame(value)) value <- do.call(cbind, Filter(function(x) is.numeric(x) || is.logical(x), unclass(value)))
  if (is.list(value)) return(if (depth < 2L && length(value) <= 50L) unlist(lapply(value, numbers_of, depth + 1L), FALSE, FALSE))
  if (!is.numeric(value) && !is.logical(value) || isS4(value)) return(NULL)
  value <- unclass(value)
  as.double(if (length(dim(value)) > 1L) aperm(value) else value)
}

note <- function(call, target, value) {
  # Finding the line takes a walk through the stack, so a statement that has its own reference is asked once.
  reference <- attr(call, "srcref")
  known <- if (!is.null(reference)) paste(attr(reference, "srcfile")$filename, reference[[1L]])
  place <- if (!is.null(known)) log$lines[[known]]
  if (is.null(place)) place <- whereabouts()
  if (!is.null(known)) log$lines[[known]] <- place
  while (is.call(target)) target <- target[[2L]]
  key <- paste(place$file, place$line, as.character(target)[[1L]], sep = "\r")
  place <- log$places[[key]]
  if (is.null(place)) place <- log$places[[key]] <- list2env(list(values = list(), times = integer(), size = 0, parts = 0))
  parts <- log$pending
  log$pending <- list()
  if (length(place$times) >= MOST_VALUES_A_PLACE || place$size >= log$share || length(value) > log$share) return()
  if (length(parts) && place$parts < log$share) {
    parts <- unlist(parts, FALSE, FALSE)
    place$parts <- place$parts + length(parts)
    log$parts[[as.character(length(log$parts))]] <- parts
  }
  numbers <- numbers_of(value)
  if (!length(numbers) || length(numbers) > log$share) return()
  log$time <- log$time + 1L
  log$room <- log$room - length(numbers)
  place$size <- place$size + length(numbers)
  place$values[[length(place$times) + 1L]] <- numbers
  place$times[[length(place$times) + 1L]] <- log$time
}

watched <- function(operator) function(target, value) {
  # Forced here, the value is computed in the caller's frame, where `return` and `parent.frame` mean what they did.
  force(value)
  if (log$room > 0) note(sys.call(), substitute(target), value)
  eval(as.call(list(operator, substitute(target), call("quote", value))), parent.frame())
  invisible(value)
}

computed <- function(operation) function(...) {
  value <- operation(...)
  if (log$steps > 0) {
    count <- length(log$pending)
    if (is.double(value) && !is.object(value) && count < MOST_PARTS_A_STATEMENT && length(value) <= log$share / 10) {
      log$pending[[count + 1L]] <- value
    }
    # A long computation then goes on at its own speed.
    if ((log$steps <- log$steps - 1L) == 0L) rm(list = ARITHMETIC, envir = search_path)
  }
  value
}

operators <- list(`<-` = watched(`<-`), `=` = watched(`=`), `<<-` = watched(`<<-`))
list2env(operators, search_path)

list(
  start = function(room, share, with_parts) {
    list2env(list(places = new.env(), lines = new.env(), time = 0L, room = room, share = share), log)
    list2env(list(parts = new.env(), pending = list(), steps = MOST_STEPS * with_parts), log)
    for (name in ARITHMETIC[with_parts]) local({
      operation <- get(name, baseenv())
      assign(name, computed(operation), search_path)
    })
    NULL
  },
  parts = function() as.double(unlist(c(as.list(log$parts), log$pending), use.names = FALSE)),
  stop = function() {
    log$room <- log$steps <- 0
    lapply(as.list(log$places), function(place) {
      list(numbers = as.double(unlist(place$values)), sizes = lengths(place$values), times = place$times)
    })
  }
)
