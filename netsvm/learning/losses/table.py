"""The table of losses, by the config's name for each."""

from netsvm.learning.losses.base import Loss
from netsvm.learning.losses.cox import Cox
from netsvm.learning.losses.hinge import Hinge
from netsvm.learning.losses.logistic import Logistic
from netsvm.learning.losses.regression import EpsilonInsensitive, Squared
from netsvm.learning.losses.sphere import Sphere

LOSSES: dict[str, type[Loss]] = {
    loss.name: loss for loss in (Hinge, Logistic, Cox, EpsilonInsensitive, Squared, Sphere)
}
