package user

import (
	"regexp"
	"slices"
	"strings"
)

// maxHeard is how many characters of a message a user attends to: its start and its end.
const maxHeard = 8000

var (
	// A full stop or a question mark ends a sentence only before a space, as neither does in a figure or an address.
	sentenceEnd = regexp.MustCompile(`[.!?]+["'”’)*_]*(\s+|$)|[。！？]+["”’）*_]*|\?\p{Han}`)
	shortened   = regexp.MustCompile(`(?i)\b(e\.g|i\.e|vs|no|mr|mrs|ms|dr|approx)\.\s`)
	listItem    = regexp.MustCompile(`^\s*([-*•+]\s|\**\(?\d{1,2}(\.\**\s|[)、）]))`)
	clauseEnd   = regexp.MustCompile(`(?i)[,，;；]| and `)
	notProse    = regexp.MustCompile("(?s)```.*?```|https?://[!-~]*[\\w/=]")

	// These read folded words.
	request = phrases(`(please|kindly) (also |first |just )?(confirm|tell|provide|specify|clarify|share|send|give|advise|choose|pick|reply|state|indicate|enter|verify)`,
		`let (me|us) (know|have)`, `i( ll| will| d| would)?( still| just| also| first)? (need|require) (the|a|an)`, `tell me`, `(could|can|would|will) you`, `(i|we)( ll| will| d| would)?( still| just| also| first)? need (to know|to confirm|to check|your|you to|the following|a few|some|more)`,
		`请 (您 |你 )?(先 |再 )?(问|告 知|告 诉|确 认|提 供|说 明|选 择|回 复|补 充|给|发|输 入)`, `麻 烦 (您|你|告|提|确|发)`, `告 诉 我`, `(发|报|提 供) 给 我`, `我 (还 |先 )*需 要`, `请 (指 示|示 下)`, `需 要 (知 道|了 解|确 认|您|你)`, `吗 $`)
	courtesy = phrases(`(anything|something) (else|more|further)`, `(any|have) (other|more|further) (questions?|help|concerns?)`, `any questions`,
		`(does|did) (that|this) help`, `what else`,
		`还 有 (什 么|其 他|其 它|别 的) (可 以|能|需 要|问 题|疑 问|事|吗|想|要)`, `还 需 要 (其 他|其 它|别 的|什 么)`)
	// inquiry is "anything else?" said to learn something, and not to offer help.
	inquiry = phrases(`(i|we) (should|must|need to|ought to) (know|be aware|consider|keep in mind)`, `(should|must) (i|we) know`,
		`(我 (应 该|应 当|需 要)|需 要 我) (知 道|了 解|注 意)`)
	offer = phrases(`(if|should|whenever) you (ever )?(need|want|d like|would like)`, `if anything`, `feel free`, `随 时`,
		`(如|若|如 果) (您 |你 )?(还 )?(需|有 (任 何 |其 他 |其 它 |别 的 )?(问 题|疑 问|需 要|需 求))`)
	proposal = phrases(`(shall|should|may) (i|we) (go|proceed|\w+ (it|the|this|that|your|order))`, `(like|want) (me|us) to`, `go ahead`, `proceed`, `confirm (that|you)`, `are you sure`,
		`是 否`, `确 (认|定) (要|取 消|退|修 改|办)`, `(要|需 要) 我`, `可 以 吗`)
	pointed       = phrases(`what(?: is| s| are| was)`, `which`, `how (much|many)`, `when`, `where`, `who`, `your`, `多 少`, `哪`, `几`, `(您|你) 的`)
	backReference = phrases(`it`, `that`, `this`, `them`, `these`, `those`, `one`, `which`, `above`, `advise`, `请 (您 |你 )?(告 知|指 示|示 下|提 供|补 充|说 明) $`, `这`, `该`, `哪`, `上 述`, `以 上`, `一 下 吗?`, `多 少`)
)

func phrases(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(` (` + strings.Join(patterns, "|") + `)( |$)`)
}

// A question is a sentence that asks for something, or an item of a list that one introduces.
type question struct {
	text     words
	refersTo words // what came just before, if it says "it" or the like
}

// proposes reports whether it wants a go-ahead, so that the things that it names are not what it asks for.
func (q question) proposes() bool { return proposal.MatchString(string(q.text)) }

type sentence struct {
	text   string
	listed bool
}

func (s sentence) marked() bool { return strings.ContainsAny(s.text, "?？") }

// asks leaves out an offer of more help, unless something in particular is asked before it.
func (s sentence) asks() bool {
	text := string(fold(s.text))
	if s.marked() && (inquiry.MatchString(text) || s.opensWithRequest()) {
		return true
	}
	at := courtesy.FindStringIndex(text)
	if at == nil && !s.marked() {
		at = offer.FindStringIndex(text)
	}
	if at != nil {
		text = text[:at[0]+1]
	}
	return (s.marked() || request.MatchString(text)) && (at == nil || pointed.MatchString(text))
}

// opensWithRequest reports whether a clause before the last, and before any offer, requests something in particular.
func (s sentence) opensWithRequest() bool {
	clauses := clauseEnd.Split(s.text, -1)
	for _, clause := range clauses[:len(clauses)-1] {
		text := string(fold(clause))
		if courtesy.MatchString(text) || offer.MatchString(text) {
			break
		}
		if at := request.FindStringIndex(text); at != nil && (at[1] < len(text) || strings.HasSuffix(text, " 吗 ")) {
			return true
		}
	}
	return false
}

func questionsIn(message string) (questions []question) {
	var before words // the last sentence, with the list that followed it
	introduced := false
	for _, s := range sentencesIn(message) {
		text, asks := fold(s.text), s.asks()
		if asks || s.listed && introduced {
			q := question{text: text}
			if asks && backReference.MatchString(string(text)) {
				q.refersTo = before
			}
			questions = append(questions, q)
		}
		if s.listed {
			before += text
		} else {
			before, introduced = text, asks
		}
	}
	return questions
}

// States reports whether a message says anything besides asking.
func States(message string) bool {
	return slices.ContainsFunc(sentencesIn(message), func(s sentence) bool { return !s.asks() })
}

func sentencesIn(message string) (sentences []sentence) {
	message = notProse.ReplaceAllString(clip(message), " ")
	for line := range strings.Lines(shortened.ReplaceAllStringFunc(message, keepInSentence)) {
		marker := listItem.FindString(line)
		for rest := line[len(marker):]; strings.TrimSpace(rest) != ""; {
			end := len(rest)
			if at := sentenceEnd.FindStringIndex(rest); at != nil {
				end = at[0] + len(strings.TrimRightFunc(rest[at[0]:at[1]], isHan))
			}
			sentences, rest = append(sentences, sentence{rest[:end], marker != ""}), rest[end:]
		}
	}
	return sentences
}

func keepInSentence(abbreviation string) string { return strings.ReplaceAll(abbreviation, ".", "") }

func clip(message string) string {
	characters := []rune(message)
	if len(characters) <= maxHeard {
		return message
	}
	return string(characters[:maxHeard/2]) + "\n…\n" + string(characters[len(characters)-maxHeard/2:])
}
