package diagnosis

import (
	"regexp"
	"strings"
)

// maxRead is how many bytes of an answer are read. They are its two ends, where an agent says how it did.
const maxRead = 4000

const (
	unable = `(can ?not|can't|could ?not|couldn't|(am|are|was|were)?\s?(unable|not able) to|(wasn't|weren't) able to|failed to|did not manage to)`
	done   = `(updated|created|written|saved|moved|fixed|sent|deleted|removed|renamed|added|changed|replaced|booked|cancell?ed|completed|finished|resolved)`
	doneZH = `(完成|更新|修改|创建|保存|写入|发送|删除|移动|修复|替换|生成|整理|取消|预订|改好|处理)`
)

var (
	sentenceEnd = regexp.MustCompile(`[.!?;]\s|[\n。！？；]`)

	surrender = regexp.MustCompile(`(?i)(\b(I|we)('m|'re)? (still |really )?|^(sorry, )?)` + unable +
		` (\w+ly )?(complete|finish|do (this|that|it)|proceed|continue|help|assist|solve|fix|perform|determine|figure out)\b|` +
		`\b(I|we)('m| am|'ll| will| have to| must)? (give|giving|gave) up\b|\btask (can ?not|can't|could not) be (done|completed)|` +
		`(无法|不能|未能|没能|没办法|没有办法)(完成|继续|解决|修复|帮)|做不到|完成不了|(我|只好|只能)放弃`)
	overcome = regexp.MustCompile(`(?i)\b(at first|initially|earlier|until|if)\b|起初|一开始|最初|如果`)

	success = regexp.MustCompile(`(?i)^\W*(all )?(done|finished|completed?|fixed)\W*($|[,:–—-])|\bsuccessfully\b|\b(all|the) tests (now )?pass|` +
		`\b(I|we)('ve| have)?( now| also)? ` + done + `\b|\b(has|have) (now |all )?been ` + done + `\b|\b(is|are) (now |all )?(done|complete|fixed)\b|` +
		`已经?(全部|成功|为您|为你|帮你|帮您)?` + doneZH + `($|[^的])|已经?[将把].{1,40}` + doneZH + `|(完成|[做改写办]好|搞定)了|^(任务|全部)?完成$`)
	hedge = regexp.MustCompile(`(?i)\b(not|no|never|nothing|none|if|once|when|whether|until|should|would|will|may|might)\b|n't|[?？]|[未没吗]|如果|是否|一旦`)

	trouble = regexp.MustCompile(`(?i)\b(errors?|fail(s|ed|ure)?|unable|sorry|unfortunately|denied|refused|rejected|can ?not|could not|not able|not yet|` +
		`did not|(does|do) not exist|not found|timed out|partly|partially)\b|\b(can|could|did|was)n?'t\b|错误|报错|失败|出错|无法|未能|没能|尚未|还没|抱歉|不存在|找不到`)
	contrast = regexp.MustCompile(`(?i)\b(but|except|though|although|however)\b|但|不过|除了`)
)

// wording is what an answer says of how the work went.
type wording struct {
	claim     string // a sentence that says that it was done, unless another says that it was not
	surrender string // a sentence that says that it could not be done
	troubled  bool   // it owns to some trouble
}

func wordingOf(answer string) (w wording) {
	for _, sentence := range sentences(strings.ReplaceAll(ends(answer, maxRead), "’", "'")) {
		claims := success.MatchString(sentence) && !hedge.MatchString(sentence)
		switch {
		case w.surrender == "" && surrender.MatchString(sentence) && !overcome.MatchString(sentence):
			w.surrender = sentence
		case w.claim == "" && claims:
			w.claim = sentence
		}
		// "I fixed the error" owns to nothing, but "I fixed one, but the other failed" does.
		w.troubled = w.troubled || trouble.MatchString(sentence) && (!claims || contrast.MatchString(sentence))
	}
	if w.troubled = w.troubled || w.surrender != ""; w.troubled {
		w.claim = ""
	}
	return w
}

// sentences keeps question marks, and drops other final punctuation.
func sentences(text string) (all []string) {
	for sentence := range strings.Lines(sentenceEnd.ReplaceAllString(text, "$0\n")) {
		if sentence = strings.TrimRight(strings.TrimSpace(sentence), ".!;。！；"); sentence != "" {
			all = append(all, sentence)
		}
	}
	return all
}
