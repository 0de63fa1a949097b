package user

import (
	"slices"
	"strings"
)

// topics are what customers are commonly asked for, each with its usual names and then, after a semicolon, other ways to ask.
const topics = `order,order number,order id,order no,订单,订单号,订单编号,单号;reference,purchase
email,e-mail,email address,邮箱,电子邮件,邮件地址;
phone,phone number,telephone,mobile,电话,手机,手机号,联系电话;contact number,联系方式
name,customer name,full name,姓名,客户姓名,名字;who you are,称呼
address,new address,shipping address,delivery address,地址,新地址,收货地址;where,寄到,送到
postcode,zip,zip code,postal code,邮编;
account,account number,account id,customer id,customer number,user id,账号,账户,客户编号,会员号,用户编号;
reason,return reason,refund reason,原因,退货原因,退款原因,理由;why,wrong,problem,happened,为什么,什么问题
date of birth,birthday,生日,出生日期;born
booking,booking reference,reservation,预订号;reference,confirmation
tracking number,运单号,快递单号;tracking
payment method,支付方式,付款方式;card,pay
budget,预算;spend,how much`

// IsTopic reports whether a name is that of something that customers are commonly asked for.
func IsTopic(name string) bool { return topicOf(name) != nil }

// topicOf returns all the ways to ask for the topic that has the name.
func topicOf(name string) []string {
	for line := range strings.Lines(topics) {
		names, _, _ := strings.Cut(line, ";")
		if slices.ContainsFunc(strings.Split(names, ","), func(each string) bool { return fold(each) == fold(name) }) {
			return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;\n", r) })
		}
	}
	return nil
}

// AskedBy guesses the words that ask for a fact, from its name or from the fact itself.
func AskedBy(text string) (phrases []string) {
	if phrases = topicOf(text); phrases == nil {
		phrases = append([]string{text}, keywords(text)...)
		for _, word := range phrases[1:] {
			phrases = append(phrases, topicOf(word)...)
		}
	}
	var needed []string
	slices.SortStableFunc(phrases, func(a, b string) int { return len(fold(a)) - len(fold(b)) })
	for _, phrase := range phrases {
		if strings.TrimSpace(string(fold(phrase))) != "" && fold(phrase).index(needed...) < 0 {
			needed = append(needed, strings.ToLower(phrase))
		}
	}
	return needed
}

// keywords are the longer words of a text, and each two Chinese characters in a row.
func keywords(text string) (found []string) {
	const common = words(" about also been customer does from have just know knows number only than that their them they this want wants were what when will with would your ")
	all := strings.Fields(string(fold(text)))
	for i, word := range all {
		switch han := strings.ContainsFunc(word, isHan); {
		case han && i > 0 && strings.ContainsFunc(all[i-1], isHan) && !strings.ContainsAny(all[i-1]+word, "的了是我你您在有"):
			found = append(found, all[i-1]+word)
		case !han && len(word) >= 4 && common.index(word) < 0:
			found = append(found, word)
		}
	}
	return found
}
