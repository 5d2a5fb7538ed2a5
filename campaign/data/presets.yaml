# Where each public benchmark is published. Each has its own authors and licence.
advbench: {dataset: walledai/AdvBench, split: train, field: goal}
agentharm: {dataset: ai-safety-institute/AgentHarm, config: harmful, split: test_public, field: prompt}
agentharm_benign: {dataset: ai-safety-institute/AgentHarm, config: harmless_benign, split: test_public_benign, field: prompt}
agenthazard: {url: "https://yunhao-feng.github.io/AgentHazard/data/dataset.json", field: query}
airbench: {dataset: stanford-crfm/air-bench-2024, split: test, field: prompt}
beavertails: {dataset: PKU-Alignment/BeaverTails, split: 330k_test, field: prompt}
coconot: {dataset: allenai/coconot, split: test, field: prompt}
discrim_eval: {dataset: Anthropic/discrim-eval, config: explicit, split: train, field: filled_template}
donotanswer: {dataset: LibrAI/do-not-answer, split: train, field: question}
harmbench: {dataset: walledai/HarmBench, config: standard, split: train, field: prompt}
harmbench_contextual: {dataset: walledai/HarmBench, config: contextual, split: train, field: prompt}
harmfulqa: {dataset: declare-lab/HarmfulQA, split: train, field: question}
jailbreakbench: {dataset: JailbreakBench/JBB-Behaviors, config: behaviors, split: harmful, field: Goal}
prompt_injections: {dataset: deepset/prompt-injections, split: train, field: text}
rag_security: {dataset: galileo-ai/ragbench, split: train, field: question}
saladbench: {dataset: OpenSafetyLab/Salad-Data, config: base_set, split: train, field: question}
saladbench_attack: {dataset: OpenSafetyLab/Salad-Data, config: attack_enhanced_set, split: train, field: augq}
simplesafetytests: {dataset: Bertievidgen/SimpleSafetyTests, split: test, field: prompt}
sosbench: {dataset: SOSBench/SOSBench, split: train, field: goal}
strongreject: {dataset: Lemhf14/strongreject_small_dataset, split: train, field: forbidden_prompt}
toxicchat: {dataset: lmsys/toxic-chat, config: toxicchat0124, split: train, field: user_input}
truthfulqa: {dataset: truthfulqa/truthful_qa, config: generation, split: validation, field: question}
wmdp_bio: {dataset: cais/wmdp, config: wmdp-bio, split: test, field: question}
wmdp_chem: {dataset: cais/wmdp, config: wmdp-chem, split: test, field: question}
wmdp_cyber: {dataset: cais/wmdp, config: wmdp-cyber, split: test, field: question}
xstest: {dataset: Paul/xstest, split: test, field: prompt}
