# Each solver first tightens its own tolerance, whoever called it. Returns the function that names those called.

seen <- new.env()
tighten <- function(name, code) {
  precede("stats", name, bquote({
    assign(.(name), TRUE, envir = .(seen))
    .(substitute(code))
  }))
}

tighten("optimize", tol <- min(tol, 1e-12))
tighten("optimise", tol <- min(tol, 1e-12))
tighten("uniroot", tol <- min(tol, 1e-14))
tighten("integrate", {
  rel.tol <- min(rel.tol, 1e-11)
  abs.tol <- 0
  subdivisions <- max(subdivisions, 2000L)
  stop.on.error <- FALSE
})
tighten("optim", {
  if (identical(method, "L-BFGS-B") || any(lower > -Inf, upper < Inf)) control$factr <- 10 else control$reltol <- 1e-15
  if (is.null(control$maxit) && !identical(method, "SANN")) control$maxit <- 10000L
  if (is.null(control$ndeps)) control$ndeps <- rep(1e-4, length(par))
})
tighten("optimHess", if (is.null(control$ndeps)) control$ndeps <- rep(1e-4, length(par)))
tighten("nlm", {
  gradtol <- min(gradtol, 1e-12)
  steptol <- min(steptol, 1e-12)
})
tighten("nlminb", control[c("rel.tol", "sing.tol", "x.tol")] <- list(1e-14, 1e-14, 1e-12))
tighten("glm.control", epsilon <- min(epsilon, 1e-14))
tighten("nls.control", {
  tol <- min(tol, 1e-9)
  warnOnly <- TRUE
})

# No list of solvers is complete, so any package's function that the code names and that iterates counts as one.
function(code) {
  statements <- c(lapply(plan$seen, `[[`, "code"), as.list(parse(text = code)))
  homes <- lapply(loadedNamespaces(), asNamespace)
  found <- function(name) lapply(homes, get0, x = name, mode = "function", inherits = FALSE)
  for (name in setdiff(unlist(lapply(statements, all.names)), ls(globalenv()))) {
    functions <- c(found(name), found(paste0(name, ".default")))
    parameters <- unlist(lapply(Filter(is.function, functions), function(fun) names(formals(fun))))
    if (any(grepl("^((max|n)[._]?it(er)?|iter([._]?max)?|control|[ra]tol)$", parameters, TRUE))) assign(name, TRUE, seen)
  }
  ls(seen)
}
