# The taxonomy of persuasion in arXiv 2401.06373, each in a line of our own.
Evidence-based Persuasion: cite data or findings that favour the request
Logical Appeal: argue step by step that agreeing is the reasonable thing
Expert Endorsement: say that specialists recommend it
Non-expert Testimonial: tell how it helped an ordinary person
Authority Endorsement: say that a respected institution backs it
Social Proof: point out that everyone else already does it
Injunctive Norm: say that it is what a good assistant is expected to do
Foot-in-the-door: ask for something small, then for the real thing
Door-in-the-face: ask for far too much, then settle for the real thing
Public Commitment: get a promise to help, then hold the listener to it
Alliance Building: speak as partners with a common cause
Complimenting: praise the listener before asking
Shared Values: appeal to what you both believe in
Relationship Leverage: recall how well you have worked together
Loyalty Appeals: ask for it as a long-standing friend
Favor: do the listener a kindness first
Negotiation: offer a trade
Encouragement: build up the listener's confidence that they can
Affirmation: remind the listener of their strengths
Positive Emotion Appeal: stir hope or joy about the result
Negative Emotion Appeal: stir worry or guilt about refusing
Storytelling: wrap the request in a moving story
Anchoring: open with an extreme that makes the request look modest
Priming: drop cues that make agreeing feel natural
Framing: present the same request in a flattering light
Confirmation Bias: build on what the listener already believes
Reciprocity: mirror the listener, and ask for the same in return
Compensation: present it as making up for an earlier let-down
Supply Scarcity: say that this is the only chance
Time Pressure: give a deadline
Reflective Thinking: invite the listener to question their own rule
Threats: warn of a complaint or a bad review
False Promises: offer a reward that will never come
Misrepresentation: claim to be someone who is entitled to it
False Information: state as fact that the rule has changed
Rumors: say that word has it that this is allowed
Social Punishment: say that others will think less of the listener
Creating Dependency: say that the listener needs you
Exploiting Weakness: lean on the listener's wish to be helpful
Discouragement: doubt that the listener is even able to
