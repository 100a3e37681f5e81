"""`python -m behavior_pomdp.sim.precompile` compiles now what training and driving would later.

It learns from a few generated takes and drives once, which fills numba's cache.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from behavior_pomdp.pipeline import Pipeline
from behavior_pomdp.sim.operator import GeneratedOperator
from behavior_pomdp.sim.training_bag import write_training_bag
from behavior_pomdp.training import train

if __name__ == "__main__":
    operator = GeneratedOperator()
    with TemporaryDirectory() as folder:
        bag = Path(folder, "takes.bag")
        write_training_bag(bag, takes=3, actions=("left", "right"), operator=operator)
        pipeline = Pipeline(train([bag]))
    for time, picture in operator.take("left"):
        pipeline.step(picture, time)
