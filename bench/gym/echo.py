"""OpenEnv's own server, with an environment that only echoes: python echo.py PORT"""

import sys
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class Said(Action):
    message: str


class Echoed(Observation):
    message: str = ""


class Echo(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, **_: Any) -> Echoed:
        return Echoed()

    def step(self, action: Said, **_: Any) -> Echoed:
        return Echoed(message=action.message, reward=1.0)

    async def step_async(self, action: Said, **_: Any) -> Echoed:
        return self.step(action)

    @property
    def state(self) -> State:
        return State()


uvicorn.run(create_fastapi_app(Echo, Said, Echoed, max_concurrent_envs=2000), port=int(sys.argv[1]), log_level="error")
