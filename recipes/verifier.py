"""Makes the shipped verifier from SigLIP 2: python recipes/verifier.py DATA OUT"""

from pathlib import Path

import corpus
from huggingface_hub import hf_hub_download
from stage import read_arguments, remembered, train

from logoscope.runtime.hub import from_hub
from logoscope.training.open_set import verifier
from logoscope.training.open_set.networks import save_network
from logoscope.training.open_set.siglip import published

SIGLIP = "google/siglip2-base-patch16-224"

arguments = read_arguments(__doc__, steps=900)
with from_hub(SIGLIP):
    weights = Path(hf_hub_download(SIGLIP, "model.safetensors"))
training = corpus.load(arguments.data)[0]

crops = verifier.lessons(training, 4000)
(targets,) = remembered(arguments.out / "teacher.safetensors", lambda: [verifier.pooled(published(weights, 10), crops)])
tower = published(weights, 6)
train("tower", tower, verifier.imitation_task(tower, crops, targets), arguments)

views = [crop for group in verifier.same_logo_groups(training, 2000) for crop in group]
(vectors,) = remembered(arguments.out / "views.safetensors", lambda: [verifier.pooled(tower, views)])
network = verifier.VerifierNetwork(tower)
verifier.fit_projection(network.projection, vectors.unflatten(0, (-1, 3)))
save_network(network, arguments.out / "verifier.safetensors")
