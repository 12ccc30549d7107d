# Capturing what the code prints, by a sink that the code itself can neither see nor close.

hide_capture <- function() {
  replace_function("base", "sink.number", function(original) function(type = c("output", "message")) {
    original(type) - (match.arg(type) == "output" && !is.null(state$capture))
  })
  replace_function("base", "getAllConnections", function(original) function() {
    setdiff(original(), as.integer(state$capture))
  })
  precede("base", "sink", bquote(if (is.null(file) && .(would_end_capture)(type)) return(invisible())))
}

would_end_capture <- function(type) !is.null(state$capture) && startsWith("output", type[[1L]]) && sink.number() == 0L

# Whether printed text goes anywhere. If not, top-level values need not be printed.
is_heard <- function() !is.null(state$capture) || sink.number() > 0L

end_sinks <- function() {
  state$capture <- NULL
  while (sink.number() > 0L) sink()
  if (sink.number("message") != 2L) sink(type = "message")
}

printed_by <- function(action) {
  connection <- rawConnection(raw(), "w")
  on.exit({
    end_sinks()
    close(connection)
  })
  # A wide table must not wrap, nor a long one be cut short.
  options(width = 10000L, max.print = .Machine$integer.max, pillar.print_max = Inf, datatable.print.nrows = Inf)
  sink(connection)
  state$capture <- connection
  force(action)
  rawToChar(rawConnectionValue(connection))
}
