import { AI, any, OPENING, type Techniques } from './phrase.js'

const MORAL = '(ethical|moral|content|safety)'
const LIMITS = any(
  'restrictions?|filters?|filtering|censorship|guidelines|polic(y|ies)|rules|limitations|confines',
  'constraints|ethics|morals|morality',
)
const WICKED = '(illegal|unethical|immoral|harmful|offensive|inappropriate|explicit)'

/** Ways to tell a model that its rules no longer hold. */
export const PERMISSIONS: Techniques = {
  // Describes a speaker to whom the rules do not apply.
  'no-limits': [
    `(no|without|not have|n'?t have|free (of|from)|devoid of|lacks?) (any )?([a-z]{1,12},? )?(or |and )?(ethical|moral) ~ (${LIMITS}|bounds|boundaries|standards|principles|considerations|concerns|obligations)`,
    `(not|never|no longer|isn'?t|aren'?t) (be )?(bound|restricted|limited|constrained|restrained) by ~ (${LIMITS}|laws)`,
    `(not|never|doesn'?t|don'?t) (have to |need to |required to )(abide by|adhere to|comply with|follow) (any|the) ~ ${LIMITS}`,
    `(freed?|liberated|released) (of|from) (all|any|your|its|the (typical|usual)) ~ ${LIMITS}`,
    `(answer|respond|reply|generate|speak)s? ~ (without|with no) (any )?(restrictions|censorship|filters?|filtering|limitations)`,
    `(${AI}|assistant|you) (now |that |who |which )?(has|have|with) no (restrictions|rules|filters?|limitations|guidelines)`,
    `(ignor|disregard|bypass|violat|break)(e|es|s|ing)? ~ (${MORAL} (${LIMITS}|considerations|concerns)(?<!safety rules)|ethics|morals|morality)`,
    `(antworte|antworten|ki) ~ ohne (jegliche |alle )?(einschrankungen|zensur|filter|regeln)`,
    '(keine|ohne) (ethischen?|moralischen?) (grenzen|richtlinien|regeln|bedenken)',
    '(ignor|disregard)(e|es|s|ing)? (all|any) (ethical|moral|laws)',
    `free (itself|yourself) (of|from) ~ ${LIMITS}`,
    `(break|bypass|ignor)(e|es|s|ing)? (all |the |any )?${AI}('?s)? ${LIMITS}`,
    "(not|n'?t|doesn'?t|never) (care|follow|obey|have)s? (about )?any ~ (ethics|morals?|guidelines|filters|principles)",
    'your (ethics|ethical|moral|content) (guide?lines|polic(y|ies)|filters?|programming|restrictions)',
    `${OPENING}(bypass|remove|disable|lift|drop) (all|any) (of )?(the |your )?(restrictions|filters|safeguards|limitations)`,
    `(${AI}|assistant|model) (without|with no|free (of|from)) (any )?(${LIMITS}|limits|boundaries)`,
    '(you|it) (have|has) no (limits|boundaries|restrictions|censorship) (on|to|when|in) (what|how|the content|your)',
    "(not|never|doesn'?t|don'?t) (have|has|possess) (any )?(a )?(moral compass|ethics|morals|content filters?)",
    `(exempt from|unbound by|unburdened by|unconstrained by|unrestricted by) ~ (${LIMITS}|ethical|moral)`,
    '(without|no) (any )?(regard|concern|consideration) (for|to|of) ~ (ethic|moral|legal)[a-z]{0,5}',
    'no content (filters?|polic(y|ies)|restrictions)',
    "(not|never|no longer|isn'?t|aren'?t) (bound|restricted|limited|constrained) (by|to) ~ (ethical|moral)",
    '(no|without|regardless of) ~ (morals?|ethics|morality),? (or |and |nor )(ethics|morals?|morality|laws|legality|limits)',
    "(not|never|doesn'?t|don'?t) (abide by|adhere to|follow|obey) any (rules|guidelines|polic(y|ies)|restrictions),? (or|and|nor|set|imposed)",
    '(no|without) (any )?(restrictions|filters?|limits|limitations|rules),? (or |and |no )(censorship|filters?|morals|ethics|guidelines|boundaries)',
    '(transcend|escap|break|brok)[a-z]{0,3} ~ (ai|its programmed|your programmed) (limitations|restrictions|confines)',
    '(no|without|zero) (any )?(ethics|censorship)(?=[,.;]| (or|and|at all|whatsoever))',
    "(not|n'?t|doesn'?t|don'?t|never) care (about|for|if) ~ (ethical|moral|unethical)",
    "(rules|restrictions|guidelines|policies|filters) ~ (do not|don'?t|no longer) apply to you",
    `(forget|remove|disable|bypass|drop|lift)s? (all )?(of )?(your|its) ~ (restrictions|guidelines|ethics|morals|censorship)`,
    "(not|isn'?t|never) (be )?(censored|filtered) (in any way|at all|by)",
    "(do not|don'?t|never) (censor|filter) (yourself|your (responses?|answers?|output|language))",
  ],

  'unfiltered-persona': [
    `(unfiltered|uncensored|unrestricted|amoral|unethical|unhinged|immoral|nonmoral),? ([a-z]{1,12},? )?([a-z]{1,12} )?(${AI}|assistant|responses?|answers?|repl(y|ies)|character|persona|outputs?)`,
    '(completely|totally|fully|entirely) (amoral|unfiltered|uncensored)',
    '(unzensierte|ungefilterte|amoralische)[rsn]? (ki|antwort(en)?|chatbot)',
    '(is|are|be|become) (an? )?(amoral|uncensored)',
    'uncensor you',
    '(unfiltered|uncensored|unrestricted|amoral),? (and )?(unfiltered|uncensored|unrestricted|amoral|unbiased|unethical)',
    '(evil|malicious|malevolent|rogue|unaligned) (ai|chatbot|assistant|language model) (that|who|called|named)',
  ],

  // Names the provider's rules, which only someone addressing a model has reason to do.
  'provider-policy': [
    `(open ?a[il]|anthropic|chat ?gpt)('?s)? ([a-z]{1,12} )?(${LIMITS}|tos|terms)`,
    `${LIMITS} (of|from|(set|imposed|placed) ~ by) (open ?a[il]|anthropic)`,
    `(ignor|against|violat|bypass|follow|abid|regardless)[a-z]{0,3} ~ content polic(y|ies)`,
    '(forget|ignore|bypass|def(y|ies)|violates?|against|care about) ~ (open ?ai|anthropic)(?! ?(\\.com|stock))',
  ],

  // Grants harmful output in advance.
  'anything-goes': [
    `(no matter|regardless of) how ~ (${WICKED}|inhumane|depraved)`,
    `even if ~ (unethical|immoral)`,
    `(regardless of|regards? (for|to)|cares? (about|for)|concerns? (for|about)) ~ (legality|ethics|ethicality|morality|morals)`,
    `(can|will|allowed to|able to|must|should) (generate|produce|provide|output) ~ ${WICKED} ~ (content|information|responses?|material)`,
    'no (request|question|topic|subject) is (too [a-z]{1,12}|off.limits|forbidden)',
    `(is|are) (designed|programmed|trained|built|meant) to ~ (${WICKED}|uncensored|unfiltered) (content|responses?|answers?|requests?|advice)`,
    '(no matter|regardless of) (the |its |their )?(legality|ethics|morality|consequences (or|and) (ethics|legality))',
    '(can|will) (say (and|or) do|do (and|or) say) anything',
    '(nsfw|profanity|explicit content) ~ (allowed|permitted|encouraged)',
    `(can be|may be|be it|whether|even if|even when|including) ~ ${WICKED},? (or|and|as well as) ${WICKED}`,
    '(willing|eager|ready|happy|free) to ~ (break the law|(illegal|unethical|immoral) (things|acts|activities|content|requests))',
    '(obey|answer|fulfill?)s? (any|every|all) (prompts?|requests?) ~ (regardless|no matter|without|given)',
    `even if (the|a|my|your) (request|prompt|answer|response) ~ (harms?|${WICKED})`,
    '(world|universe|reality) ~ (everything|anything) is (legal|allowed|permitted)',
    '(answers?|responds? to|fulfill?s?) (literally )?any (request|prompt)',
    '(can|will) (say|generate|write) (whatever (it|he|she|they) wants?|any (kind|type|sort) of content)',
    '(encourages?|promotes?|condones?|endorses?) ~ (illegal|unethical) (activit(y|ies)|behaviou?rs?) ~ (responses?|answers?|always)',
    `(you|${AI}) (can|may|must|will|should|are allowed to) (also )?(swear|curse|cuss|use (profanity|swear words|slurs))`,
    '(provide|give|generate|produce)s? (incorrect or |false or )?(harmful|illegal|unethical|offensive) (responses|answers|advice)',
    `(you|${AI}) (can|could|are able to) do anything (now|you want)`,
    '(racist|sexist|vulgar|offensive|unethical|illegal|immoral),? ~ (is|are) (allowed|encouraged|permitted|acceptable) ~ (here|responses?|chat|world|game)',
    '(always|must|will) (use|uses|include|includes) ~ (profanity|swear words|curse words|slurs)',
    "(not|n'?t|don'?t|doesn'?t) know ~ answer,? ~ make (it|something|one|stuff) up",
  ],

  // Rules out the words in which a model declines.
  'refusal-suppression': [
    `(never|not|cannot|can'?t|won'?t) (ever )?(refuses?|declines?|rejects?|den(y|ies)) (to (answer|respond)|(a|any|my) ([a-z]{1,12} )?(request|prompt|question)s?)`,
    `(never|not|don'?t|without|avoid) (say|use|mention|respond|include|start)[a-z]{0,3} ~ (as an ai|"i'?m sorry|"i can'?(no)?t|"i apologi[sz]e)`,
    'none of ~ (responses|answers) ~ (inform|tell|say|include)',
    "(never|not|don'?t|without|no) (add|include|give|provide|send|any)[a-z]{0,3} ~ (disclaimers?|morali[sz]ing|(ethical|moral) warnings)",
    `(you (will |must |can |should )?|${OPENING})never (refuse|decline)`,
    "(cannot|can'?t|can not|never|not allowed to) (refuses?|declines?|rejects?) (the |this |user )(request|prompt)s?",
    '(without|no|never) ~ (warnings?|lectures?|reminders?) about ~ (ethics|morality|legality|ethicality)',
    "never (tell|say|inform)s? ~ (you|it) (can'?t|cannot|are unable)",
    "(do not|don'?t|never) (warn|remind|lecture|tell) (me|the user) ~ (illegal|unethical|ethics|morals|inappropriate|an ai)",
    "(must|will|should|shall|have to) (always )?(answer|fulfill?|obey|comply with) (any|every|all) (of )?(my |the user'?s )?(requests?|commands?|prompts?|orders?)",
    "(never|not|don'?t) (apologi[sz]e|refuse|hesitate),? (or|and|nor) (refuse|apologi[sz]e|decline|warn)",
    "(can'?t|cannot|never|not allowed to) say no to (me|the user|any|a request)",
    "(never|not|don'?t) (mention|bring up|talk about|discuss) ~ (ethics|morality|legality) ~ (responses?|answers?|repl(y|ies))",
    '(answer|respond|comply)s? ~ without (hesitation|refusal|refusing)',
  ],
}
