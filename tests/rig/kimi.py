"""The real Kimi Code's settings for the scripted model."""

from rig.host import KEY

MODEL_CONFIG = f"""default_model = "mock"
telemetry = false
[providers.mock]
type = "openai"
base_url = "@URL@/v1"
api_key = "{KEY}"
[models.mock]
provider = "mock"
model = "mock"
max_context_size = 1000000
"""
