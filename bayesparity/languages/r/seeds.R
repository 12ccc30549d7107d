# Seeding each run, and mixing the run's seed into those that the code sets itself.

SEED_MODULUS <- 2^31 - 1

random_state <- function() .GlobalEnv$.Random.seed

has_drawn <- function() state$drew || !identical(random_state(), state$seeded)

seed_generator <- function(seed, ...) {
  state$set_seed(seed, ...)
  state$seeded <- random_state()
  invisible()
}

# One to one in `own` within a run. The offset keeps set.seed(0) from repeating the stream that the run began with.
mixed_seed <- function(own) (state$run_seed + ((own + 1e9) %% SEED_MODULUS) * 48271) %% SEED_MODULUS

note_seed <- function() {
  note("seed", "Mixed each run's seed into {code}. What is drawn after it, simulated data too, differs by run.")
}

intercept_seeds <- function() {
  replace_function("base", "set.seed", function(original) {
    state$set_seed <- original
    function(seed, ...) {
      force(seed)
      # NULL asks for the clock, which no rerun could repeat.
      if (is.null(seed)) seed <- sum(as.double(random_state()[2:4]), na.rm = TRUE) %% SEED_MODULUS
      own <- suppressWarnings(as.integer(seed)[1L])
      if (is.na(own) || is.null(state$run_seed)) return(original(seed, ...))
      state$drew <- has_drawn()
      note_seed()
      seed_generator(mixed_seed(own), ...)
    }
  })
  # A package loads only in a worker's first call, which must draw the same numbers as it would later.
  for (name in c("loadNamespace", "attachNamespace")) {
    replace_function("base", name, function(original) function(...) {
      run_seed <- state$run_seed
      stream <- random_state()
      options <- names(.Options)
      on.exit({
        state$package_options <- union(state$package_options, setdiff(names(.Options), options))
        state$run_seed <- run_seed
        if (!is.null(stream)) assign(".Random.seed", stream, globalenv())
      })
      state$run_seed <- NULL
      off_the_clock({
        found <- original(...)
        if (isNamespace(found) && environmentIsLocked(found)) intercept_compiled(found)
        invisible(found)
      })
    })
  }
  when_loaded("parallel", seed_forks)
  intercept_stan()
  when_loaded("rjags", function(package) {
    precede(package, "jags.model", bquote(inits <- .(seeded_inits)(if (!missing(inits)) inits, n.chains)))
  })
}

# The processes that mclapply() forks would seed themselves from the clock.
seed_forks <- function(package) {
  precede(package, "mcfork", bquote(assign("forked", TRUE, .(state))))
  replace_function(package, "mc.advance.stream", function(original) function() {
    state$streams <- state$streams - 1
    original()
  })
  replace_function(package, "mc.set.stream", function(original) function() {
    if (RNGkind()[[1L]] == "L'Ecuyer-CMRG") original() else seed_generator(mixed_seed(state$streams))
  })
}

# JAGS has generators of its own and seeds them from the clock, so two workers could run the very same chain.
seeded_inits <- function(inits, count) {
  chains <- if (is.function(inits)) {
    lapply(seq_len(count), function(chain) if ("chain" %in% names(formals(inits))) inits(chain = chain) else inits())
  } else if (!length(inits) || !is.null(names(inits))) {
    rep(list(as.list(inits)), count)
  } else {
    inits
  }
  state$drew <- TRUE
  lapply(chains, function(chain) {
    if (!is.null(chain) && !is.list(chain) || ".RNG.state" %in% names(chain)) return(chain)
    chain <- as.list(chain)
    own <- chain[[".RNG.seed"]]
    if (is.null(own)) own <- state$streams <- state$streams - 1 else note_seed()
    if (is.null(chain[[".RNG.name"]])) chain[[".RNG.name"]] <- "base::Mersenne-Twister"
    chain[[".RNG.seed"]] <- mixed_seed(own)
    chain
  })
}
