# Wraps R's random functions in their namespaces. Each wrapper calls the original and notes what it returned, so the
# user's results do not change. It runs beside the helpers of languages/r.
# The value of this file is the list of functions that the recorder calls.

# Calls are noted in lists, which the garbage collector scans again and again, so they are kept short.
chunk_size <- 256L
globals <- globalenv()

recording <- FALSE
used <- 0L
numbers <- 0
most_numbers <- Inf
position <- 0
seeded_at <- NULL
kinds <- integer(chunk_size)
statements <- values <- firsts <- seconds <- vector("list", chunk_size)
files <- character()
chunks <- bypasses <- restarts <- list()
streams <- NULL

# A number that changes whenever R's generator is drawn from, whoever draws.
generator_position <- function() {
  seed <- globals$.Random.seed
  if (is.null(seed)) 0 else seed[2L] + seed[3L] * 1024
}

file_id <- function(path) {
  if (!path %in% files) files <<- c(files, path)
  match(path, files)
}

# The innermost statement that has source, which passes over the insides of packages. `whereabouts` is too slow.
current_statement <- function() {
  frame <- sys.nframe()
  while (frame > 0L) {
    srcref <- attr(sys.call(frame), "srcref")
    if (!is.null(srcref)) return(srcref)
    frame <- frame - 1L
  }
  structure(rep(as.integer(state$place$line), 8L), srcfile = list(filename = state$place$file))
}

# The file, first line, column and length of a statement, packed into one number.
pack <- function(srcref) {
  file <- attr(srcref, "srcfile")
  if (!nzchar(file$filename)) return(0)
  id <- file_id(if (grepl("^[/<]", file$filename)) file$filename else file.path(file$wd, file$filename))
  ((id * 1e6 + srcref[[1L]]) * 1000 + srcref[[2L]] %% 1000) * 100 + min(srcref[[3L]] - srcref[[1L]], 99)
}

current_place <- function() pack(current_statement())

# Statements that begin and end at the same lines and columns are taken to be one, and packed once.
pack_all <- function(srcrefs) {
  parts <- matrix(as.double(unlist(srcrefs)), 8L)
  keys <- complex(real = parts[1L, ] * 1e7 + parts[2L, ], imaginary = parts[3L, ] * 1e7 + parts[4L, ])
  firsts <- !duplicated(keys)
  vapply(srcrefs[firsts], pack, 0)[match(keys, keys[firsts])]
}

note_bypass <- function(name) {
  if (recording && is.null(bypasses[[name]])) bypasses[[name]] <<- current_place()
}

check_position <- function() {
  now <- generator_position()
  if (recording && now != position && !length(bypasses)) note_bypass("compiled")
  position <<- now
}

flush_chunk <- function() {
  kept <- seq_len(used)
  chunk <- list(kinds = kinds[kept], places = pack_all(statements[kept]))
  columns <- list(values = values[kept], firsts = firsts[kept], seconds = seconds[kept])
  for (name in names(columns)) {
    chunk[[name]] <- as.double(unlist(columns[[name]], use.names = FALSE))
    chunk[[paste0(name, "_lengths")]] <- lengths(columns[[name]])
  }
  chunks[[length(chunks) + 1L]] <<- chunk
  used <<- 0L
}

note_stream <- function() {
  key <- as.character(seeded_at[[1L]])
  if (is.null(streams[[key]])) streams[[key]] <- TRUE else restarts[[length(restarts) + 1L]] <<- seeded_at[[2L]]
  seeded_at <<- NULL
}

# `draw` is a promise. The parameters are forced first, since they may draw too.
# This runs for every call, so it spells out `generator_position`.
note <- function(kind, call, n, first, second, draw, extra = 0) {
  n
  first
  second
  if (!recording) return(draw)
  seed <- globals$.Random.seed
  if (is.null(seed) || seed[2L] + seed[3L] * 1024 != position) check_position()
  size <- length(draw)
  seed <- globals$.Random.seed
  if (size == 0L) return(draw)
  position <<- seed[2L] + seed[3L] * 1024
  numbers <<- numbers + size + extra
  if (numbers > most_numbers) stop("the tape is full", call. = FALSE)
  if (!is.null(seeded_at)) note_stream()
  if (used == chunk_size) flush_chunk()
  i <- used + 1L
  used <<- i
  srcref <- attr(call, "srcref")
  statements[[i]] <<- if (is.null(srcref)) current_statement() else srcref
  kinds[i] <<- kind
  values[[i]] <<- draw
  firsts[[i]] <<- first
  seconds[[i]] <<- second
  draw
}

# For a function that is noted as a whole, or not at all.
unrecorded <- function(draw) {
  was <- recording
  recording <<- FALSE
  on.exit(recording <<- was)
  draw
}

bypass <- function(name, draw) {
  note_bypass(name)
  draw
}

# Each maker takes the original function and returns its wrapper. The kinds are those of KINDS in decode.py.
makers <- list(stats = list(), base = list(), MASS = list(), mvtnorm = list(), MCMCpack = list(), withr = list())

makers$stats$rnorm <- function(rnorm) {
  function(n, mean = 0, sd = 1) note(0L, sys.call(), n, mean, sd, rnorm(n, mean, sd))
}
makers$stats$rlnorm <- function(rlnorm) {
  function(n, meanlog = 0, sdlog = 1) note(1L, sys.call(), n, meanlog, sdlog, rlnorm(n, meanlog, sdlog))
}
makers$stats$runif <- function(runif) {
  function(n, min = 0, max = 1) note(2L, sys.call(), n, min, max, runif(n, min, max))
}
makers$stats$rgamma <- function(rgamma) {
  function(n, shape, rate = 1, scale = 1 / rate) {
    if (missing(scale)) {
      note(3L, sys.call(), n, shape, rate, rgamma(n, shape, rate))
    } else if (missing(rate)) {
      note(4L, sys.call(), n, shape, scale, rgamma(n, shape, scale = scale))
    } else {
      note(4L, sys.call(), n, shape, scale, rgamma(n, shape, rate, scale))
    }
  }
}
makers$stats$rchisq <- function(rchisq) {
  function(n, df, ncp = 0) {
    if (missing(ncp)) note(5L, sys.call(), n, df, 0, rchisq(n, df)) else bypass("rchisq with ncp", rchisq(n, df, ncp))
  }
}
makers$stats$rexp <- function(rexp) {
  function(n, rate = 1) note(6L, sys.call(), n, 1, rate, rexp(n, rate))
}
makers$stats$rbeta <- function(rbeta) {
  function(n, shape1, shape2, ncp = 0) {
    if (!missing(ncp)) return(bypass("rbeta with ncp", rbeta(n, shape1, shape2, ncp)))
    note(7L, sys.call(), n, shape1, shape2, rbeta(n, shape1, shape2))
  }
}
makers$stats$rt <- function(rt) {
  function(n, df, ncp) if (missing(ncp)) note(8L, sys.call(), n, df, 0, rt(n, df)) else rt(n, df, ncp)
}
makers$stats$rpois <- function(rpois) {
  function(n, lambda) note(9L, sys.call(), n, lambda, 0, rpois(n, lambda))
}
makers$stats$rnbinom <- function(rnbinom) {
  function(n, size, prob, mu) {
    if (missing(mu)) return(note(10L, sys.call(), n, size, prob, rnbinom(n, size, prob)))
    note(11L, sys.call(), n, size, mu, rnbinom(n, size, prob, mu))
  }
}
makers$stats$rbinom <- function(rbinom) {
  function(n, size, prob) note(12L, sys.call(), n, size, prob, rbinom(n, size, prob))
}
makers$stats$rmultinom <- function(rmultinom) {
  function(n, size, prob) note(13L, sys.call(), n, size[1L], prob, rmultinom(n, size, prob))
}
makers$base$sample.int <- function(sample.int) {
  function(n, size = n, replace = FALSE, prob = NULL, ...) {
    weights <- if (is.null(prob)) numeric() else prob
    kind <- if (isTRUE(as.logical(replace)) || isTRUE(size < 2)) 14L else 15L
    note(kind, NULL, size, n, weights, sample.int(n, size, replace, prob, ...), length(weights))
  }
}
makers$MASS$mvrnorm <- function(mvrnorm) {
  function(n = 1, mu, Sigma, tol = 1e-6, empirical = FALSE, ...) {
    if (empirical) return(bypass("mvrnorm with empirical", unrecorded(mvrnorm(n, mu, Sigma, tol, empirical, ...))))
    covariance <- as.matrix(Sigma)
    draw <- function() unrecorded(mvrnorm(n, mu, Sigma, tol, empirical, ...))
    note(16L, sys.call(), n, as.vector(mu), covariance, draw(), length(covariance))
  }
}
makers$mvtnorm$rmvnorm <- function(rmvnorm) {
  function(n, mean = rep(0, nrow(sigma)), sigma = diag(length(mean)), ...) {
    if ("rnorm" %in% ...names()) return(rmvnorm(n, mean, sigma, ...))
    covariance <- as.matrix(sigma)
    note(17L, sys.call(), n, as.vector(mean), covariance, unrecorded(rmvnorm(n, mean, sigma, ...)), length(covariance))
  }
}
makers$stats$rWishart <- function(rWishart) {
  function(n, df, Sigma) note(18L, sys.call(), n, df[1L], Sigma, rWishart(n, df, Sigma), length(Sigma))
}
makers$MCMCpack$rwish <- function(rwish) {
  function(v, S) note(19L, sys.call(), 1L, v[1L], S, unrecorded(rwish(v, S)), length(S))
}

# For a function that may look at its own call or its caller's frame, which a wrapper would change.
with_first <- function(original, ...) {
  if (!isS4(original)) body(original) <- as.call(list(quote(`{`), ..., body(original)))
  original
}

note_seed <- function() {
  position <<- generator_position()
  if (recording) seeded_at <<- list(position, current_place())
}
makers$base$set.seed <- function(original) {
  with_first(original, quote(seed), as.call(list(check_position)), call("on.exit", as.call(list(note_seed))))
}
# withr puts back the state that it found, which is no draw.
makers$base$RNGkind <- makers$withr$set_seed <- function(original) {
  moved <- function() position <<- generator_position()
  with_first(original, as.call(list(check_position)), call("on.exit", as.call(list(moved))))
}

# Families that the tape lacks, and the ways into samplers that keep a generator of their own.
untaped <- list(
  stats = c("rcauchy", "rf", "rgeom", "rhyper", "rlogis", "rsignrank", "rweibull", "rwilcox", "r2dtable"),
  MCMCpack = "form.seeds", rjags = "jags.model", runjags = "run.jags", rstan = c("stan", "sampling"),
  cmdstanr = "cmdstan_model", R2OpenBUGS = "bugs", R2WinBUGS = "bugs", parallel = c("mcfork", "sendCall")
)
for (package in names(untaped)) {
  for (name in untaped[[package]]) {
    makers[[package]][[name]] <- local({
      label <- switch(package, stats = name, MCMCpack = , parallel = package, paste0(package, "::", name))
      function(original) with_first(original, as.call(list(note_bypass, label)))
    })
  }
}

wrap_package <- function(package, ...) {
  for (name in names(makers[[package]])) replace_function(package, name, makers[[package]][[name]])
}

for (package in names(makers)) {
  if (isNamespaceLoaded(package)) wrap_package(package) else setHook(packageEvent(package, "onLoad"), wrap_package)
}

list(
  start = function(limit) {
    most_numbers <<- limit
    numbers <<- 0
    used <<- 0L
    chunks <<- bypasses <<- restarts <<- list()
    streams <<- new.env()
    position <<- generator_position()
    seeded_at <<- list(position, 0)
    recording <<- TRUE
    NULL
  },
  stop = function() {
    if (generator_position() != position && !length(bypasses)) bypasses$compiled <<- 0
    recording <<- FALSE
    overflowed <- numbers > most_numbers
    if (overflowed) {
      used <<- 0L
      chunks <<- list()
    }
    flush_chunk()
    list(
      columns = names(chunks[[1L]]), overflowed = overflowed,
      bypass_names = as.character(names(bypasses)), bypass_places = as.double(unlist(bypasses)),
      restart_places = as.double(unlist(restarts)), files = files
    )
  },
  column = function(name) unlist(lapply(chunks, `[[`, name)),
  forget = function() chunks <<- list(),
  compiled_among = function(words) {
    own <- c("base", "compiler", "graphics", "grDevices", "grid", "methods", "splines", "stats", "tools", "utils")
    packages <- setdiff(intersect(loadedNamespaces(), names(getLoadedDLLs())), own)
    as.character(unlist(lapply(packages, function(package) {
      found <- setdiff(intersect(words, getNamespaceExports(package)), names(makers[[package]]))
      sprintf("%s::%s", rep(package, length(found)), found)
    })))
  }
)
