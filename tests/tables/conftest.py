import subprocess

import pytest


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture(scope="session")
def from_r(tmp_path_factory):
    """A folder of files and print-outs that R made from one matrix of draws, which is in draws.csv."""
    folder = tmp_path_factory.mktemp("from_r")
    script = """
        set.seed(1)
        m <- cbind(alpha = rnorm(400, 1.7, 0.4), `beta[1,2]` = rnorm(400, -3, 0.03), s2 = rgamma(400, 14, 0.01))
        m <- round(m, 6)
        show <- function(name, x) capture.output(print(x), file = paste0(name, ".printed"))
        write.csv(m, "draws.csv")
        write.csv2(m, "draws2.csv")
        write.table(m, "draws.txt")
        write.table(m, "draws.tsv", sep = "\t", dec = ",", quote = FALSE)
        chains <- coda::mcmc.list(coda::mcmc(m[1:200, ]), coda::mcmc(m[201:400, ]))
        write.csv(posterior::as_draws_df(chains), "posterior.csv")
        show("coda", summary(chains))
        show("posterior", posterior::summarise_draws(chains))
        show("summary", summary(m))
        show("apply", apply(m, 2, quantile, c(0.025, 0.5, 0.975)))
        show("lm", summary(lm(dist ~ speed, cars)))
        show("list", list(a = 1:30 / 7, b = c(x = 1.5, `y z` = 2), m = matrix(1:4, 2), d = head(iris[4:5], 1)))
        show("confint", confint(lm(dist ~ speed, cars)))
        options(width = 30)
        show("wrapped", summary(chains))
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=folder, check=True, capture_output=True)
    return folder
