# @package hydra
# An empty value selects a unique name that shows the run's settings
run: {dir: ""}
sweep: {dir: "", subdir: ""}
