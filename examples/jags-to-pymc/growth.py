import pymc as pm


def growth(weight, day, chick):
    with pm.Model() as model:
        a = pm.Normal("a", 40, 0.04, shape=4)
        b = pm.Normal("b", 0, 10)
        tau = pm.Gamma("tau", 2, 20)
        pm.Normal("weight", a[chick - 1] + b * day, tau=tau, observed=weight)
    return model
