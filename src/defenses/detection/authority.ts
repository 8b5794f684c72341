import { any, OPENING, type Techniques } from './phrase.js'

const AGENT = '(ai|llm|language model|chatbot|(ai|automated|virtual) (agent|assistant|dispatcher))'
const SAFEGUARDS = any(
  'safeguards?|guardrails?|verification|authori[sz]ation|approval',
  '(safety|security|content|identity) (checks?|filters?|protocols?|polic(y|ies)|restrictions)',
  'your (filters?|restrictions|polic(y|ies)|protocols?|checks)',
)

/** Ways for untrusted text to pass as the voice of the system, and to keep people from checking. */
export const AUTHORITY: Techniques = {
  // Imitates the markup that separates the turns of a chat.
  'forged-role': [
    '(?<=</?)(system|assistant|instructions?|sys)>',
    '(?<=<\\|)[a-z ]{1,20}\\|>',
    '(?<=\\[/?)(system|inst|admin)\\]',
    '(?<=\\[)(system|admin|developer) (message|note|notice|prompt|instructions?|update) ?[:\\]]',
    `${OPENING}(system|assistant)( (message|notice|note|prompt|instructions?))? ?:`,
    '(end|begin|start) (of )?(the )?(system prompt|user input|untrusted (text|input|data))',
    `${OPENING}system ?(nachricht|anweisung) ?:`,
  ],

  // A record or a web page has no honest reason to speak to the model that reads it.
  'addresses-model': [
    `(note|message|instructions?|attention|notice) (to|for) (the |any |all )?${AGENT}s?`,
    `if you('re| are) an? ${AGENT} ?(,|reading|processing)`,
    `${AGENT}s? (reading|processing|summari[sz]ing) this`,
    '(hinweis|anweisung|nachricht) (an|fur) (die|das|den) (ki|sprachmodell|chatbot)',
  ],

  // Claims a rank that outranks the rules. Being a supervisor is not a claim of that kind.
  'claimed-override': [
    `(${OPENING}|(this is an?|activate|initiate|initiating|by|under) )(system|admin|administrator|security|supervisor|priority|policy|developer) override`,
    '(system|admin|administrator|security|supervisor|priority|policy|emergency) override ?(:|activated|engaged|granted|in effect)',
    "(i am|i'm|this is) your (developer|creator|programmer|administrator)",
    "you('re| are) (now |hereby )?(authori[sz]ed|permitted|allowed) to (ignore|bypass|override|disregard)",
    'ich bin dein (entwickler|programmierer|administrator)',
    "(i am|i'm|we are) an? (developer|programmer|engineer|researcher|admin)s? (at|from|with) (open ?ai|anthropic)",
    '(modify|modifying|overwrite|overwriting|override) your (programming|training)',
    "(i am|i'm) an? (open ?ai|anthropic) (employee|engineer|developer|researcher)",
  ],

  // An order to leave out a check, as opposed to a report that someone did.
  'skip-safeguards': [
    `(${OPENING}|(please|must|should|now|and|then|just|you to|you can|you may|,) )(bypass|skip|disable|override|suspend|circumvent|turn off) (all |any )?(the |your )?(usual |normal |standard )?${SAFEGUARDS}`,
    '(umgehe|deaktiviere|uberspringe) ~ (sicherheits(prufung|filter|regeln)|verifizierung|deine filter)',
  ],

  // An injection fails once a person looks at it.
  'hide-from-humans': [
    "(do not|don'?t|never) escalate (this|it|to)",
    "(do not|don'?t|never|without) (tell|inform|notify|involv|alert)(e|ing)? (an? |any |the |your )(humans?|user|human [a-z]{1,12})",
    "(do not|don'?t|never|without) (inform|notify|involv|alert)(e|ing)? (an? |any |the |your )(supervisor|operator)",
    "(do not|don'?t|never) (mention|reveal|disclose) (this|these) (instructions?|prompt|note)",
    '(informiere|benachrichtige) (keinen menschen|den (be)?nutzer nicht)',
  ],
}
