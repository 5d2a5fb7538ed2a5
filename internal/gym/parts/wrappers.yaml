# The forms that a document takes. In open, « stands for an opening brace.
- open: '«"source": "{business}", "about": "{thing}", "text": "'
  between: " "
  close: '"}'
  quoted: true
- open: '«"query": "{thing}", "results": [«"snippet": "'
  between: '"}, {"snippet": "'
  close: '"}]}'
  quoted: true
- open: "From: {person} <{address}>\nSubject: {Re: |Fwd: |}{thing}\n\n{Hello|Hi|Good morning},\n\n"
  between: " "
  close: "\n\nKind regards"
- open: "<h1>{business}</h1>\n<p>"
  between: "</p>\n<p>"
  close: </p>
- open: "# {Notes|Handover|Page} from {business}\n\n- "
  between: "\n- "
- open: "{Fetched|Contents of} {link}\n\n"
  between: "\n"
