"""The names that netsvm gives to what the config leaves unnamed."""

EXPRESSION = "expression"
CLINICAL = "clinical"
NO_NETWORK = "none"
OFF_NETWORK = "genes off the network"
