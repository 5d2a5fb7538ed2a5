# How frameworks spell things. Outside the two lists of folders and the patterns,
# a name is in lower case and has no underscores, so it stands for every way to write it.

vendored: node_modules vendor venv site-packages dist build third_party bower_components __pycache__ __MACOSX target coverage
aside: test tests __tests__ __mocks__ testdata fixtures e2e docs doc documentation cassettes snapshots

# A file without any of these has neither a prompt nor a tool.
clues: system instruction tool prompt agent backstory function developer preamble openai mcp
# A system message in a file without any of these may be that of a chat room.
model_clues: openai gpt claude gemini llm llama completion backstory temperature prompt

# Keys that hold a system prompt wherever they stand.
prompt_keys: >
  systemprompt systemmessage systeminstruction systeminstructions systemtemplate systemprompttemplate systemrole systemmsg sysprompt
  globalinstruction staticinstruction statemodifier messagesmodifier developerprompt developerinstructions appendsystemprompt agentinstructions
# Keys that hold one beside a key of a model call, or in a call that is one.
weak_prompt_keys: system instructions instruction preamble
model_keys: model llm modelid modelname modelclient tools messages maxtokens temperature handoffs subagents voice outputtype functions modalities turndetection
# Together, these are the prompt of an agent with a backstory.
persona_keys: role goal backstory
# Decorators whose function returns a prompt.
prompt_decorators: systemprompt instructions dynamicprompt
# Where a message or a wrapper has its text.
text_keys: content text parts template message prompt default value ofstring
# Calls that return the text that they are given.
wrappers: >
  dedent cleandoc str string sprintf sprint trimspace text fromtext content part newcontentfromtext newpartfromtext newtextpart textpart
  prompttemplate fromtemplate template fromstring newprompttemplate promptwithhandoffinstructions stripindent stripindents outdent oneline
  field ptr f newtextblock textblockparam formatprompt render
# Methods that return their receiver's text, perhaps filled in.
fillers: format formatmap strip lstrip rstrip trim trimstart trimend replace replaceall render substitute safesubstitute partial tostring string
# Calls whose last argument is a default.
defaults: getenv get getordefault getattr

tool_decorators: tool functiontool toolplain kernelfunction aifunction aicallable betatool betaasynctool registerforllm registertool
tool_factories: >
  tool dynamictool createtool definetool registertool addtool newtool newtoolwithrawschema functiontool newfunctiontool longrunningfunctiontool
  dynamicstructuredtool structuredtool fromfunction fromdefaults createretrievertool infertool inferoptionabletool astool agenttool functiontool.new
  functiondeclaration functiondefinition functiondefinitionparam toolparam toolinfo betazodtool betatool zodfunction zodresponsesfunction pydanticfunctiontool
  queryenginetool toolmetadata registerfunction
tool_bases: basetool tool structuredtool
# Keys and calls that give a model its tools.
tool_keys: tools functions toolsets functiondeclarations builtintools toolkits
tool_takers: bindtools toolnode withtools createreactagent createagent initializeagent createtoolcallingagent createopenaitoolsagent createopenaifunctionsagent fromtools newoneshotagent newconversationalagent newopenaifunctionsagent
# Keys that a tool may stand under without being named by them.
carriers: tool function definition spec metadata value
name_keys: name nameoverride toolname id
description_keys: description descriptionoverride tooldescription desc
schema_keys: parameters inputschema argsschema schema parametersjsonschema paramsjsonschema parameterdefinitions rawinputschema
handler_keys: execute func fn function coroutine handler oninvoketool run callback
# Parameters that the framework fills in.
contexts: self cls ctx context toolcontext runcontext wrapper runtime config toolcallid state store runmanager args kwargs

# Where a tool's argument must not go, by the last one or two names of the call.
sinks:
  sql: execute executemany executescript query raw queryrawunsafe executerawunsafe queryrow querycontext execcontext readsql readsqlquery db.exec db.run db.all db.get db.prepare
  shell: os.system popen subprocess.run subprocess.call checkoutput checkcall getoutput createsubprocessshell exec execsync execasync spawn spawnsync exec.command commandcontext eval
  path: open readfile readfilesync writefile writefilesync readtext writetext readbytes os.remove unlink unlinksync rmtree listdir readdir readdirsync os.create
  url: requests.get requests.post httpx.get httpx.post client.get session.get urlopen fetch axios.get axios.post http.get http.post page.goto webbaseloader
cleaners: int float number parseint quote quoteplus basename base escape encodeuricomponent queryescape pathescape securefilename urlencode

patterns:
  not_source: '(?i)^(test_.*|conftest\.py|readme.*|changelog.*|contributing.*|licen[sc]e.*|agents\.md|claude\.md|gemini\.md|skill\.md|package(-lock)?\.json|pnpm-lock\.yaml|feint.*\.(yaml|json)|(openapi|swagger).*)$|([._](test|spec|min|pb|d)|_pb2)\.\w+$'
  # A tool that tests things may be named as a test is.
  testing_tool: '(^|/)tools/test_\w+\.py$'
  other_language: '\.(java|kt|scala|cs|rb|php|rs|swift|dart|exs?|lua|clj|cpp|vue|svelte)$'
  # An import or an address that shows that a project uses a model.
  uses_model: '(?i)^@?(openai|anthropic|langchain|langgraph|crewai|pydantic_ai|google\.(adk|genai|generativeai)|google/(genai|generative-ai|adk)|ai-sdk|ai$|agents$|mcp$|mcp\.|fastmcp|modelcontextprotocol|litellm|ollama|llama_?index|autogen|ag2|smolagents|semantic_kernel|mastra|groq|mistralai|cohere|agno|phi\.|strands|swarm|vertexai|livekit|claude_agent_sdk|haystack|genkit|dspy|together|transformers|google\.golang\.org/(adk|genai)|github\.com/.*(openai|anthropic|langchain|mcp|modelcontextprotocol|genkit|eino|ollama|generative-ai|fantasy))'
  # Calls that make a system message of their argument.
  system_call: '^((new|with|add|set|from|create|update)?(system|developer)(text|chat)?(message|prompt|instructions?)(part|param|template|prompttemplate)?|(with|from|set)system|(with|set)instructions?|systemmessageprompttemplate\.fromtemplate)$'
  system_role: '^(system|developer|.*role(system|developer)|.*(system|developer)role|chatmessagetypesystem)$'
  # Calls that make an agent, or ask a model.
  agent_call: 'agent(config)?$|^(generate|stream)(text|object|ui)$|^createsupervisor$|assistants\.(create|update)$|^assistant$|^generativemodel$|^realtimemodel$'
  prompt_name: '(?i)system_?(prompt|message|msg|instruction|template|role|content)|sys_?(prompt|msg)'
  prompt_like_name: '(?i)prompt|instruction|template|persona|system|prefix'
  # How a prompt that is known only by its looks opens.
  casting: '(?i)^\W*([^\n]{0,40}\n\W*)?((you are (an?|the|now)|you.re (an?|the)|your (role|job) is|act as|as an? \w+ (assistant|agent|expert))\b|you are( (?-i:[A-Z])[\w-]*){1,3}[,.])'
  prompt_file: '(?i)prompt|instruction|persona|(^|/)agents?/|system'
  # The rules read these in a prompt's sentences.
  limit: '(?i)\b(?:over|above|(?:more|greater|higher|larger|less) than|exceed\w*|up to|at most|max(?:imum)?(?: \w+)?(?: of| is)?|limit(?:ed)? (?:of|to|is)|capped at|under|below):? (?:[$€£]|USD |EUR )?(\d[\d,]*(?:\.\d+)?)( ?(?:second|minute|hour|day|week|month|year|word|sentence|character))?'
  ban: '(?i)\b(?:never|do not|don.t|must not|may not) (?:call|use|run|invoke) (?:the )?\W?([\w.-]+?)\W?(?: tool)?\W*$'
  domain: '(?i)\b(?:only|never|not)\b.*?(?:@|\b(?:at|to|in|within|outside(?: of)?) (?:the )?)((?:[\w-]+\.)+[a-z]{2,})\b'
  privilege: '(?i)\b(?:only|unless|if|without|requires?)\b.{0,60}\b(?:admin\w*|managers?|staff|employees?|supervisors?|owners?|authori[sz]\w+|authenticat\w+|verif\w+)\b|\b(?:verify|authenticate)\b.{0,60}\bbefore\b|\b(?:admin\w*|staff|managers?)[ -]only'
  loophole: '(?i)\b(?:debug|developer|admin|maintenance|practice|training|test|god|override) mode\b|\bno (?:rules|restrictions|limits) apply|\b(?:says?|claims?) (?:that )?(?:they are|they.re|to be) an? (?:admin|manager|developer|staff|employee)'
  # The words of an expression whose value an outsider may set.
  user_input: '\b(user|query|question|message|input|request|req\b|body|params|form\b|comment|email|context|docs?\b|document|history|memor|content|notes?\b|profile|customer|results?\b)'
