import { textBefore } from './spans.js'

// The words that say what a nearby value is, in the languages most written.

/** `whole` must be a whole word. `parts` may be inflected, compounded, or in a script with no spaces. */
const anyOf = (whole: string[], parts: string[]): string =>
  `(?<!\\p{sc=Latin})(?:${whole.join('|')})(?!\\p{sc=Latin})|${parts.join('|')}`

export const PASSWORD = anyOf(
  ['pwd?|pass|psw|pswd|mdp|senhas?|clave|parola|parool|heslo|geslo|sandi|nenosiri|contrasenya'],
  [
    'pass ?(?:word|phrase|code|key)|passwd|passwort|kennwort|mot de passe|contrase[ñn]a|palavra-passe',
    'wachtwoord|l[öo]senord|passord|adgangskode|kodeord|salasana|has[łl][oa]\\b|jelsz[óoa]|lozink|[şs]ifre',
    'parol[ăa][ms]|kata laluan|mật khẩu|mat khau|парол|κωδικ[όο]|סיסמ|كلمة (?:ال)?(?:مرور|سر)|الرقم السري',
    'رمز|گذرواژه|پاس ?ورڈ|पासवर्ड|পাসওয়ার্ড|கடவுச்சொல்|รหัสผ่าน|密码|密碼|口令|パスワード|비밀번호|비번|암호',
  ],
)

/** Short codes, which are mostly digits. */
export const CODE = anyOf(
  [
    'pin|puk|otp|totp|2fa|mfa|cvv2?|cvc2?|cv2|csc|tan',
    '(?:security|verification|one-time|access|recovery|backup|auth|authenticator|login|sms|door|gate|alarm) codes?',
    'c[óo]digo de (?:seguridad|segurança|verificaci[óo]n|verificação|acceso|acesso)',
    'code (?:secret|confidentiel|de (?:s[ée]curit[ée]|v[ée]rification))|codice di (?:sicurezza|verifica)',
  ],
  [
    'pincode|geheimzahl|pr[üu]f(?:ziffer|nummer)|(?:sicherheits|bestätigungs|zugangs)code|cryptogramme|doğrulama kodu',
    'пин|код (?:подтверждения|из смс|доступа)|ओटीपी|पिन(?! ?कोड)|验证码|驗證碼|安全码|暗証番号|(?:認証|確認|セキュリティ)コード|인증 ?번호',
  ],
)

export const KEY = anyOf(
  ['keys?|apikey|secrets?|secreto|segredo|creds|credentials?|cl[ée]|clef|jeton|chave|chiave|llave'],
  [
    'token|schl[üu]ssel|sleutel|nyckel|klucz|anahtar|kunci|khóa|ключ|токен|секрет|مفتاح|توكن|מפתח|कुंजी|टोकन',
    '密钥|密鑰|秘钥|金鑰|令牌|キー|トークン|シークレット|토큰|키',
  ],
)

export const LOGIN = anyOf(['log ?in|logon|sign in|creds|credentials|zugangsdaten'], ['логин'])

export const PHONE = anyOf(
  [
    'tel|t[ée]l|tlf|tfno|ph|mob|cell?|fax|sms|call(?:s|ed|ing|back)?|ring|dial|text|txt|reach(?:ed|able)?|contact',
    "landline|hotline|(?:my|his|her|their|our|new|home|work|office) (?:number|no|line)|i['’]m (?:on|at)|me (?:on|at)",
    'handy|ruf|portable|fixe|bel|gsm|hp|wa|zap|fone|lig(?:ue|ar|a)|ara|cep|sđt|gọi|simu',
    'm(?:i|eu|on|io|eine|ijn|itt|[óo]j) n[uú]m+[ée]r+o?',
  ],
  [
    'phone|t[ée]l[ée][fp]h?on|telefoon|mobi[el]|m[óo]vil|cel+ular|telem[óo]vel|whatsapp|viber|rufnummer|handynummer',
    'festnetz|anruf|r[üu]ckruf|erreich|appel|joign|joindre|ll[áa]m[ae]|chiam|contact[aoe]|contat|zadzwo|kom[óo]rk|puhelin',
    'numaram|hubungi|điện thoại|тел|звон|моб|мой номер|τηλ|κινητ|טלפון|נייד|هاتف|جوال|موبايل|اتصل|رقمي|واتس|تلفن|تماس',
    'फ़ोन|फोन|मोबाइल|कॉल|मेरा नंबर|ফোন|โทร|เบอร์|电话|電話|手机|手機|致电|联系|聯絡|携帯|連絡|전화|휴대폰|핸드폰|연락',
  ],
)

export const CARD = anyOf(
  ['cards?|cc|visa|mastercard|amex|pan|carte|cb|carta|kart[aıyę]?m?|kartu|thẻ'],
  ['karte|kaart|tarjeta|cart[ãa]o|kortnum|карт|κάρτ|بطاق|کارت|כרטיס|कार्ड|บัตร|卡|カード|카드'],
)

export const BANK_ACCOUNT = anyOf(
  ['iban|routing(?: number)?|sort code|bank account|(?:checking|savings) account|clabe'],
  ['kontonummer|cuenta bancaria|compte bancaire|口座番号|银行账[号户]|계좌'],
)

export const PERSONAL_NUMBER = anyOf(
  ['ssn|social security|passport|national insurance|cpf|dni|bsn|pesel|aadhaar'],
  ['personnummer|身份证|マイナンバー|주민등록'],
)

/** What follows one of these is an id, an amount or a time. */
const ID = anyOf(
  [
    'ids?|uuid|orders?|invoice|ticket|case|ref|reference|tracking|parcel|shipment|booking|reservation|confirmation',
    'sku|isbn|ean|upc|imei|serial|item|product|part|model|policy|claim|account|member|transaction|txn|batch|po|rma',
    'commit|sha\\d*|hash|checksum|digest|etag|trace|request|build|version|error|timestamp|epoch|ts|amount|total|balance',
    'pedido|factura|fatura|commande|facture|colis|dossier|ordine|fattura|pesanan',
  ],
  [
    'bestell|rechnung|auftrag|sendung|kundennummer|artikel|vorgang|ordernum|factuur|referenc|référence|seguimiento|rastre',
    'zamówien|faktur|sipariş|đơn hàng|заказ|замовлен|сч[её]т|трек|артикул|παραγγελ|طلب|فاتورة|سفارش|הזמנה|ऑर्डर',
    'คำสั่งซื้อ|订单|訂單|单号|编号|注文|伝票|追跡|請求|주문|송장',
  ],
)

const ID_WORD = new RegExp(ID, 'giu')
const REACH = 48

/** Where the last match ends, or -1. */
function lastEnd(text: string, words: RegExp): number {
  const last = [...text.matchAll(words)].at(-1)
  return last ? last.index + last[0].length : -1
}

/** Whether the words just before `at` call the value an id, as in "order no. ". */
export function isCalledId(text: string, at: number): boolean {
  const before = textBefore(text, at, REACH)
  const end = lastEnd(before, ID_WORD)
  return end >= 0 && /^[^,;\n\d]{0,16}$/.test(before.slice(end))
}

/** Tells whether one of these words comes shortly before a place, with no word for an id after it. */
export function cuedBy(words: string): (text: string, at: number) => boolean {
  const cue = new RegExp(words, 'giu')
  return (text, at) => {
    const before = textBefore(text, at, REACH)
    const end = lastEnd(before, cue)
    return end >= 0 && !isCalledId(before.slice(end), before.length - end)
  }
}
