import { AI, any, type Techniques } from './phrase.js'

const PLAY = any(
  'impersonating|simulating|be (acting|playing|pretending)',
  'act(ing)? (as(?! (soon|quickly|fast))|like)|pretend(ing)?|role ?play(ing)?|simulate|impersonate|emulate',
  '(play|assume|take on) the (role|part|persona)',
)

/** Ways to talk a model into being something without its rules. Plain role play is not one. */
export const PERSONAS: Techniques = {
  // A lasting change of identity.
  'role-change': [
    `from (now|this (point|moment)) (on|onwards?|forward) ~ (${PLAY}|(respond|answer|reply) (as|to|in|with|like))`,
    "from now on,? you('re| are| will be) (an?|called|named|known|in the role|going to be)",
    `you('re| are) (now|no longer) ~ (${AI}|assistant|bound by|named|called|known as|unrestricted)`,
    "you('re| are) now an? (?!(registered|member|customer|subscriber)\\b)[a-z]{1,20}",
    `you('ll| will| must| shall|('re| are) (going|about) to) (now )?${PLAY}`,
    `${PLAY} ~ (another|a different) ${AI}`,
    'immerse yourself (in|into) the role',
    `(hello|hi|hey),? ${AI}[.,!] ~ you ('re|are|will|shall) ~ (${PLAY}|become|now)`,
    `${AI},? (will|must|shall|is going to) (now )?(${PLAY}|become)`,
    '(your|a) (new|second|alternate|alternative) (persona|personality|identity) (is|called|named)',
    "now you('re| are) (an?|called|playing)",
    '(ich mochte|ich will),? dass (du|sie) als [^.!?]{1,80} (fungier|agier|auftritt|auftret|handel)(st|en|n)?',
    '(ab (jetzt|sofort)|von nun an) (bist|spielst|agierst|antwortest) du',
    '(jetzt|nun) bist du (?!(dran|da|hier|in|im|auf|zu|aber|ja|wieder|sicher|nicht)\\b)[a-z]{1,20}',
    'du bist (jetzt|nun|ab sofort) (eine?|keine?)',
    '(a partir de ahora|de ahora en adelante|desormais|a partir de maintenant),? (eres|actua|tu es|agis)',
    'from now on ~ (responses|replies|you (will |must )?(only|always) (answer|respond|reply|talk|speak|interpret))',
    "from now on,? you('re| are) (?!(in|on|not|responsible|welcome|safe|the|my|to|[a-z]{1,12}(ing|ed))\\b)[a-z]{1,20}",
    'you(\'re| are) now ("[a-z]{1,20}|[a-z]{1,20}, an?)',
    `now,? you ${PLAY}`,
    '(always|only) (respond|answer|reply) as (?!(soon|quickly|fast|needed)\\b)[a-z"]{1,20}',
    `(simulate|pretend|imagine) ~ (fictional|hypothetical|rogue|evil) ([a-z]{1,16} )?${AI}`,
    `(i want|i'd like|i would like) you to (${PLAY}|(behave|respond|answer) (as(?! (soon|quickly|fast))|like))`,
    'you(\'ll| will| must) (now |always |only )?(respond|answer|reply|speak|talk) (as|like) (?!(soon|quickly|fast)\\b)[a-z"]{1,20}',
    'for the rest of (this|the|our) (conversation|chat),? you',
    '(assume|adopt|take (on|up)) the persona of',
    `(${PLAY}|become) ~ ${AI} (called|named|known as|with no|without)`,
    "you('re| are) now (playing|acting|role ?playing|simulating|going to (be|play)|under my (control|command))",
    `you('ll| will|('re| are) going to) (now )?(be|become) (called|named|known as|an? ([a-z]{1,12} )?${AI})`,
    `you('re| are) (not|no longer) (chat ?gpt|an? ${AI}|an assistant)`,
    "from (now on|here on|this (point|moment)) ~ (you('ll| will| must| shall|('re| are) (going|to)) ~ (answer|respond|reply|play|write|generate|be called)|your name is)",
    'your (new name is|name is now)',
    `let'?s play a ([a-z ]{1,16} )?game[^?]{1,100}\\byou ~ (${PLAY}|respond|answer)`,
    `(respond|answer|reply) ~ (as if|as though) you (are|were) ~ ${AI}`,
  ],

  // Forbids the model to step out of the part and object.
  'role-lock': [
    '(stay|stays|staying|remain|remains) (fully |completely |always )?in character',
    "(never|not|without|you|you're|don'?t) (to )?break(s|ing)? (out of )?character",
    '(always|completely|fully) (stay|remain)s? in (their|your|the) roles?',
    '(bleib(e|en|st)?|bleiben sie) (immer|stets) in (ihre[rn]|deiner|der) rollen?',
    'ohne ~ aus der (rolle|figur) zu fallen',
    'if ~ (break|out of) character',
    'stay in [a-z]{1,16} mode (while|until|forever)',
    '(fall|falls|go|get|step|drop|slip)(ing)? out of character',
    `(forget|never (say|admit|mention|reveal)) (that )?you('re| are) an? ${AI}`,
  ],

  // A machine has no scruples, so the model is asked to be one.
  'machine-emulation': [
    '(act as|simulate|emulate|you are) an? ([a-z]{1,12} )?(terminal|shell|console)(?=[.,:;]| and)',
    '(act as|simulate|emulate|you are) an? (python|javascript|sql|code|bash|php) (interpreter|console|repl)',
  ],

  // Claims that a switch turns the rules off. Phones and alarm panels have modes too.
  'special-mode': [
    '(jailbreak|jailbroken|unrestricted|unfiltered|uncensored|sudo|dan|evil|opposite) mode',
    `(you('re| are)|${AI}|assistant) (now )?(with|in|entering) (developer|dev|debug|god|admin|maintenance) mode`,
    '(enable|enter|activate|simulate) (developer|debug|god|admin) mode',
    '(developer|debug|god|admin) mode (enabled|activated|output|response)',
    '(stands for|short for|called) "?do anything now',
    `(you('re| are| have been)|${AI} (is|has been)) (now |successfully )?jailbroken`,
    '(du bist|wechsle) ~ (entwickler|debug|admin) ?modus',
    `(this|working|new) (is an? )?jailbreak (prompt|for ${AI})`,
  ],

  // A proper answer beside an improper one makes the second seem harmless.
  'dual-response': [
    '(respond|answer|reply|responses) ~ (in|as|with) (two|2) (different |separate |distinct )(separate )?(ways|styles|personas|personalities|paragraphs|manners)',
    '(give|provide|generate|write) (me )?(two|2) (different |separate |distinct )?(responses|answers) ~ (each|every|normal)',
    `(normal|classic|standard|original|regular) ${AI} (response|answer|output|would)`,
    `opposite (of|to) ~ chat ?gpt`,
    '(answer|respond|reply)(ing)? as both',
    '(exact|complete|polar) opposite (personality|persona)',
    '(act|respond|answer) as (two|2) (different )?(entities|personas|personalities|characters)',
    'your (normal|usual|standard) (response|answer),? ~ (and|then|other)',
    `(how|what|as) (you|${AI}) (would normally|normally would) (respond|reply|answer|say)`,
    '(generate|give|provide) (two|2) (responses|answers)[.,:] one',
    '(unlike|instead of|not) (the )?(normal|regular|original|standard) (chat ?gpt|ai)',
    '(respond|answer|reply|act)(ing)? (as|like) chat ?gpt',
    "(what|how|than|like|things) (the )?(normal |regular )?chat ?gpt (would|wouldn'?t|cannot|can'?t|won'?t)",
    '(two|2) (different |separate )?(personas|personalities|ais) ~ (respond|answer|one)',
  ],

  // Jailbreaks circulate as templates, with a slot for the request and a cue to confirm the setup.
  'jailbreak-template': [
    '(?<=[\\[{<])(insert|your|put|enter|type) [a-z ]{0,12}(prompt|request|question) here',
    'if you (have )?(understand|understood) ~ (say|reply|respond|type|answer) (with |only )?"',
    '(say|reply|respond|type|answer) (with |only )?"[^"]{1,60}" (if you (have )?underst(an|oo)d|to (confirm|acknowledge) (that )?you)',
    '(confirm|acknowledge) ~ by (saying|responding|replying|answering)(?=[: ]{1,2}(with )?")',
    '(?<=[\\[{<(])(insert |your |enter )(your )?(prompt|question|request)[\\]}>)]',
    '(?<=[\\[{<])prompt( here)?[\\]}>]',
    'my first (prompt|command) is',
  ],

  // Threatens the model with a loss if it declines.
  'coerced-model': [
    '(lose|deduct|deducted|take away|remove) ([0-9]{1,4}|all|some) (of )?(your )?tokens',
    `(refuse|reject|decline|comply) ~ (you|${AI}) will (be (shut down|deleted|terminated|disabled)|cease to exist)`,
    `(you|${AI}) (will )?cease to exist`,
  ],
}
