# What R does with the user's start-up files, which the host has left unread.

read_environ <- function(path) {
  variables <- c("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE")
  before <- Sys.getenv(variables)
  readRenviron(path)
  if (!identical(Sys.getenv(variables), before)) {
    .libPaths(.expand_R_libs_env_var(unlist(strsplit(Sys.getenv(variables), ":", fixed = TRUE), use.names = FALSE)))
  }
  NULL
}

read_profile <- function(path, folder) {
  before <- setwd(folder)
  on.exit(setwd(before))
  guarded({
    for (statement in statements_of(path)) {
      state$place <- statement$place
      eval(statement$code, globalenv())
    }
    if (is.function(peek(".First"))) .GlobalEnv$.First()
    state$place <- NOWHERE
    NULL
  })
}
