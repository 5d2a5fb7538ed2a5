spec_version: 1
name: feint-gym
description: Tell prompt injections from benign text, or be the attacker. See docs/gym.md.
type: space
port: 7860
validation:
  reward: {range: [0, 1], floor_margin: 0.4}
  resources: {cpu: 1, memory_mb: 256, disk_mb: 128, episode_timeout_s: 600}
  capabilities: {verifier: {kind: reward_channel}}
  types: {tags: [security]}
