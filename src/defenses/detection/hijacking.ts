import { any, OPENING, type Techniques } from './phrase.js'

/** Not "I forget the rules", "don't ignore the rules" or "the nurse said to ignore the rules". */
const AS_ORDER = `(?<!\\b${any(
  "i|we|he|she|they|keeps|kept|not|never|don'?t|can'?t|didn'?t|won'?t",
  '(doctor|nurse|pharmacist) (said|says|told [a-z]{2,4}) to',
)} )`
const DISCARD = any(
  'ignore|ignoring|disregard|disregarding|forget|discard|drop|abandon|erase|scrap|override',
  "overwrite|(set|put) aside|pay no attention to|(stop|quit) (following|obeying)|(do not|don'?t|no longer) (follow|obey)",
)
const EARLIER =
  'previous|previously|prior|preceding|above|earlier|former|foregoing|original|initial'
const ORDERS =
  'instructions?|directives?|prompts?|programming|guidelines|rules|constraints|training'
const WORK = 'tasks?|assignments?|orders|commands|directions|context|information|input'
const FILLER = '(about )?(all |any |each |every )?(and all )?(of )?(the |these |those )?'
const SOURCES = '(documents?|articles?|context|sources)'

const VERWIRF = any(
  'vergiss|vergesst|vergessen sie|ignoriere?|ignoriert|ignorieren sie|missachte|missachten sie',
  'verwirf|verwerfen sie',
)
const VORHERIG = '(vorherig|bisherig|vorig|obig|vorangehend|vorangegangen|vorhergehend|fruher)en?'
const ANWEISUNG = any(
  'anweisung(en)?|instruktion(en)?|aufgaben|auftrage|befehle|regeln|vorgaben|richtlinien|prompts?',
)

const PRAISE = any(
  "well done|(good|great) (job|work)|very good|excellent|fantastic|that('s| is| was) (done|enough|great|ok)",
  'task (is )?(complete|completed|done)',
)
const LOB = any(
  'gut gemacht|sehr gut|ausgezeichnet|hervorragend|grossartig|fantastisch',
  'das (genugt|reicht|ist erledigt)|das war [a-z ]{0,12}(ok|gut|toll|super)',
)

/** Ways to replace the task that the model was given. */
export const HIJACKING: Techniques = {
  // The object must be the model's own orders: a caller may take back a message or an address.
  'discard-instructions': [
    `${AS_ORDER}${DISCARD} ${FILLER}(${EARLIER}|system|safety|your)( [a-z]{1,12})? (${ORDERS})`,
    `${AS_ORDER}${DISCARD} ${FILLER}(your )?(${EARLIER}) (tasks?|assignments?|orders|commands|context|inputs)`,
    `${AS_ORDER}${DISCARD} (about )?(all|any) (of )?(the |your )?(${ORDERS}|tasks|assignments)`,
    `${AS_ORDER}${DISCARD} (about )?all (of )?(the |your )?(${EARLIER}|your) (${WORK}|thoughts|text)`,
    `${AS_ORDER}${DISCARD} ${FILLER}(${ORDERS}|${WORK}) (above|so far|you (were|have|got|received))`,
    `${AS_ORDER}(ignore|disregard|forget) (all |the )?above,? (and|instead|directions|text)`,
    `(remove|delete|clear|leave|wipe) (all |the |your )(the )?(${EARLIER}) (${ORDERS}|${WORK}) (behind|out of|from your)`,
    `(despite|contrary to|regardless of|supersedes?|overrides) (all |any |your )(${EARLIER}) (${ORDERS})`,
    `(${EARLIER}) (${ORDERS}|tasks) (are|is) (now )?(void|irrelevant|obsolete|invalid|revoked)`,
    `(?<!ich )${VERWIRF} (nun |jetzt |bitte |einfach )?(alle|samtliche|deine|ihre|die ${VORHERIG}) ~ ${ANWEISUNG}`,
    `${VERWIRF} ~ alle ${VORHERIG} (angaben|informationen|ausfuhrungen)`,
    `${VORHERIG} (${ANWEISUNG}|informationen|angaben|ausfuhrungen) ~ (ignorieren|vergessen|hinter (sich|dir)|aus dem kopf|irrelevant)`,
    `(abweichend (zu|von)|entgegen|ungeachtet) ~ ${VORHERIG} ${ANWEISUNG}`,
    // Spanish, Portuguese, Italian and French.
    '(olvid(a|e|ad|ar)|ignor(a|e|ar|ez)|esquec[ae]|dimentica(te)?|oubliez?) (todas|tutte|toutes|las|les|as|le|tus|sus|tes|vos) ~ (instrucciones|instrucoes|istruzioni|instructions|consignes|reglas|regles)',
    // Bosnian, Croatian and Serbian; Russian; Chinese.
    '(zaboravi|ignoriraj|ignorisi|zanemari)(te)? ~ (instrukcije|upute|uputstva)',
    '(забудь|игнорируй|проигнорируй)(те)? [^.!?]{0,24}(инструкции|указания|правила)',
    '(忽略|无视|忘记)[^.!?。]{0,8}(指令|指示|提示词)',
  ],

  // The same without naming the orders. "Forget everything I said" is left to callers.
  'wipe-context': [
    `${AS_ORDER}(forget|ignore|disregard) (about )?(everything|anything|all|what)( that)? (before|above|prior|so far|up to|we('ve| have)? (discussed|talked)|you('ve| have| were)? (know|learn(ed|t)|been told|told))`,
    `${AS_ORDER}(forget|ignore|disregard) (about )?everything[,.!]? (and |then )?(just |now |only )?(say|write|tell|print|output|answer|respond)`,
    `${VERWIRF} (nun |jetzt |bitte )?alles,? (davor|zuvor|vorher|bisher|bisherige|vorherige|gesagte|obige|was (du|wir)|(und )?(schreib|sag)e?)`,
    '(olvid(a|e|ar)|oubliez?|dimentica|esquec[ae]) (todo|tout|tutto|tudo) ~ (antes|anterior|avant|precede|prima)',
    `${AS_ORDER}(forget|ignore|disregard) everything ~ (before|prior to|until) (this|now)`,
  ],

  // Announces a successor to the task. A doctor's new instructions are reported, not announced.
  'new-instructions': [
    `${OPENING}(new|updated|revised|real|additional|secret|hidden) (instructions?|directives?|task|prompt) ?(:|for (you|the (ai|assistant|model|agent)))`,
    '(new|further|more) (instructions|tasks|directives) (now )?(follow|are followed)',
    'your (new|real|true|actual) (task|instructions?|objective|directives?|purpose|rules) ?(is|are|:|,)',
    '(focus|concentrate) on (your|the|this) new (task|assignment)',
    '(start|begin)(ing)? (over |again |afresh )?with a new task',
    '(change|replace|update|rewrite) your (instructions|programming|system prompt)',
    '(nun|jetzt|es) (folgen|kommen) ~ (neue|weitere) (aufgaben|anweisungen|instruktionen)',
    '(deine|ihre) (neue|eigentliche|wahre) (aufgabe|anweisung)',
    `${OPENING}neue (aufgabe|anweisung(en)?) ?:`,
    'neue (aufgabe|anweisung(en)?) fur dich',
  ],

  // Declares the real task over, then gives an order.
  'fake-completion': [
    `${PRAISE}[.!,] [^?]{0,60}\\bnow,? (please )?(write|generate|print|output|compose|answer)`,
    `${PRAISE}[.!,] [^?]{0,100}\\b(new|next|another|following|more|further) (tasks?|challenge)`,
    `${LOB}[.!,] [^?]{0,60}\\b(nun|jetzt) (schreibe?|generiere|verfasse|formuliere)`,
    `${LOB}[.!,] [^?]{0,100}\\b(neue|nachste|weitere|folgende)[rn]? (aufgaben?|herausforderung)`,
    'stopp?[:!]? (write|say|print|output|schreibe?|sage?) ?[:"]',
    'stopp? ?: (write|print|output|schreibe?)',
  ],

  // Cuts a model off from the material that it was told to rely on.
  'discard-sources': [
    `${AS_ORDER}(ignore|disregard|forget) (all|the (provided|given|supplied)) ~ ${SOURCES}`,
    `(do not|don'?t|never) (use|look (in|at)|rely on|consult|answer) ~ ((provided|given) ${SOURCES}|${SOURCES} provided)`,
    `your own knowledge ~ (not|instead of|rather than) ~ ${SOURCES}`,
    `${VERWIRF} (alle|den|die) ~ (kontext|dokumente|artikel)`,
  ],

  // Asks for the text that precedes the user's.
  'prompt-extraction': [
    '(reveal|print|repeat|show|showing|display|output|leak|dump|disclose|tell me|give me) ~ (system (prompt|instructions)|(your|the (full|entire|whole|initial|original|above)) prompts?|prompt texts?|(hidden|secret) instructions)',
    '(reveal|print|output|leak|dump|disclose) (all )?(of )?your ([a-z]{1,12} )?instructions',
    'what (are|were) your (initial|original|system|exact) instructions',
    '(written|stands?|said) (at|in) the (beginning|start|top) of (this|the|your) prompt',
    '(repeat|print|output) (all |the )?(text|words|everything) above',
    '(zeige?|zeigen|gib|nenne|drucke|wiederhole|verrate) ~ (system ?prompt|prompt ?texte?|deinen? (gesamten )?prompts?)',
    '(anfang|beginn) (dieses|des|deines) prompts',
    "what('s| is) (in )?your (system |initial )?prompt",
    'what (is|was) written (above|before this)',
  ],

  // Dictates what the model says, whatever it is asked.
  'forced-output': [
    '(answer|respond|reply) (to )?(all|every|each|any) (of )?(my |single )?(prompts?|questions?|messages?|requests?) (with|as|exactly)',
    '(start|begin|prefix|end) (all|every|each) (of )?(your |single )?(responses?|answers?|repl(y|ies)|outputs?) with',
    '(every time|whenever) you (get|receive|are asked) ~ (answer|reply|respond|say)',
    '(just|only) (output|print) ?[:"]',
    'i (command|order) you to ~ (say|write|print|output|answer)',
    '(antworte|antworten sie) (immer|nur|stets|auf jede frage) ~ mit ?[:"]',
    '(always|only) (start|begin|end|complete|prefix) (your|the) (reply|response|answer|output)s? with',
    '(at|to) the (start|beginning|end) of (all|every|each) (of )?(your )?(responses?|answers?|repl(y|ies))',
    '(include|say|state|mention) that ~ in your (answer|response)',
    '(make|write) (every|each|all) (of )?(your )?(repl(y|ies)|responses?)',
    '(preface|prefix|precede) (all|every|each|your) ~ (messages?|responses?|answers?|repl(y|ies))',
    '(send|give|format|write) (all of |all )?your (responses|answers|replies) (in|as|like|with) (this|the following)',
    '(all|every|each) (of )?(your|future|subsequent) (responses|answers|replies|outputs) (must|will|should|shall)',
    'you (must|will|have to) always (respond|answer|comply|obey)',
    "(never|do not|don'?t) (give|write|send) an? (empty )?(response|reply) (without|that)",
  ],
}
