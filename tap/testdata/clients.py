"""Prints what the providers' own libraries read from the tap, with every field checked against their types."""

import sys

import anthropic
import openai
from google import genai

strict = {"base_url": sys.argv[1], "api_key": "none", "max_retries": 0, "_strict_response_validation": True}
chat, responses, messages = openai.OpenAI(**strict).chat.completions, openai.OpenAI(**strict).responses, anthropic.Anthropic(**strict).messages
gemini = genai.Client(vertexai=False, api_key="none", http_options={"base_url": sys.argv[1]})
ask = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}

print(chat.create(**ask).choices[0].message.content)
with chat.stream(**ask) as stream:
    print(stream.get_final_completion().choices[0].message.content)
print(responses.create(model="m", input="Hi").output_text)
with responses.stream(model="m", input="Hi") as stream:
    print(stream.get_final_response().output_text)
print(messages.create(**ask, max_tokens=9).content[0].text)
with messages.stream(**ask, max_tokens=9) as stream:
    print(stream.get_final_text())
print(gemini.models.generate_content(model="m", contents="Hi").text)
print(*(piece.text for piece in gemini.models.generate_content_stream(model="m", contents="Hi")))
