package profile

import (
	"strings"
	"unicode"

	"example.com/accrete/internal/schema/internal/role"
)

const (
	// SettlingCells must differ from the first, for shares to be taken among those that do.
	SettlingCells = 50

	// LeastIDCells are needed for an id, as fewer are often all different by chance.
	LeastIDCells = 20

	// Once an id column is well sampled, this share of its cells must be new values. The
	// customers of a large shop seldom recur in its first rows, and yet have their effects.
	leastFreshIDs = 0.95

	// So many different whole numbers, in no order, are more than trees can tell apart.
	manyCodes = 2000

	// MostCodes is how many different numbers may be codes.
	MostCodes = 12

	// Fewer different words than this, among many numbers, may be reasons for a blank.
	leastCodes = 8
)

// Circumstances are what a verdict depends on besides the column's cells.
type Circumstances struct {
	Alone     bool // the column is its table's only input, and so is never set aside
	WantsText bool // the learner reads only text
}

// Verdict returns the column's role, given that it was taken for was. It takes much more
// evidence to overturn a verdict than to reach it, so that none goes back and forth.
func (p *Profile) Verdict(was role.Role, in Circumstances) role.Role {
	if was != role.Empty && (p.cells == 0 || p.cells < p.unseen && was != role.ID) {
		return was
	}
	in.Alone = in.Alone && was != role.ID
	now := p.role(in.Alone)
	wordy := p.words >= 3*p.cells && 2*p.phrases >= p.cells
	if in.WantsText && (now == role.Category || now == role.ID) && (in.Alone || wordy || was == role.Text) {
		now = role.Text // short or repeated texts are better than none
	}
	if now != was && p.bears(was, now) {
		return was
	}
	return now
}

func (p *Profile) share(n int) float64 { return float64(n) / float64(p.cells) }

// variedShare is share, but a long run of some placeholder says nothing against times or prose.
func (p *Profile) variedShare(n float64) float64 {
	if p.varied >= SettlingCells {
		return n / float64(p.varied)
	}
	return n / float64(p.cells)
}

func (p *Profile) distinct() float64 { return p.numbers.distinct() + p.others.distinct() }

// role returns what the column seems to be, to fresh eyes.
func (p *Profile) role(alone bool) role.Role {
	unique := p.cells >= LeastIDCells && p.distinct() >= 0.99*float64(p.cells)
	diverse := p.cells >= LeastIDCells && p.variedShare(p.distinct()) >= 0.5
	switch {
	case p.cells == 0:
		return role.Empty
	case p.booleans > 0 && p.share(p.booleans+p.bits) >= 0.98 && p.lettersPair():
		return role.Boolean
	case p.variedShare(float64(p.times)) >= 0.7, 10*p.times >= p.cells && p.share(p.times+p.serials) >= 0.9:
		return role.Time
	case p.mostlyNumbers(1):
		if unique && !alone && p.whole == p.numbers.all && (p.surelyID || p.likelyID && p.falls == 0) {
			return role.ID
		}
		return role.Number
	case p.variedShare(float64(p.phrases)) >= 0.5 && (diverse || p.share(p.words) >= 6), unique && alone:
		return role.Text
	case unique:
		return role.ID
	}
	return role.Category
}

// bears reports whether the column may stay as it was, though it now seems otherwise.
func (p *Profile) bears(was, now role.Role) bool {
	switch was {
	case role.Number:
		return now == role.Boolean || now != role.ID && now != role.Time && p.mostlyNumbers(2)
	case role.Boolean:
		return p.share(p.booleans+p.bits) >= 0.95 && (p.lettersPair() || p.cells >= LeastIDCells && p.letters.hasPair())
	case role.Category:
		return now == role.Boolean && p.booleans+p.bits < p.cells || now == role.Number && !p.numbers.full
	case role.Time:
		return p.variedShare(float64(p.times+p.serials)) >= 0.4
	case role.Text:
		// Any long stream repeats itself.
		diverse := p.variedShare(p.distinct()) >= 0.25 || p.distinct() >= SampleCells/2
		prose := p.variedShare(float64(p.phrases)) >= 0.25 && (diverse || p.share(p.words) >= 4)
		return prose || now == role.ID || now == role.Category && p.distinct() >= SampleCells/2
	case role.ID:
		fresh := p.numbers.unrepeated() + p.others.unrepeated()
		mostlyNew := fresh >= 0.75*float64(p.cells) && (p.cells < SampleCells || fresh >= leastFreshIDs*float64(p.cells))
		if now == role.Number { // a count may start again in each file
			return 100*p.whole >= 99*p.numbers.all && (p.surelyID && mostlyNew || 10*p.falls < p.cells)
		}
		return now == role.Category && mostlyNew
	}
	return false
}

// mostlyNumbers tells numbers with stray words from codes such as 1, 2, 3, "4+". It
// allows slack times as many words as usual.
func (p *Profile) mostlyNumbers(slack int) bool {
	numbers, words := p.numbers.distinct(), p.others.distinct()
	if numbers <= MostCodes {
		return 2*p.numbers.all > p.cells && 20*(float64(p.others.all)-words) < float64(slack*p.cells)
	}
	// Stray words are of few kinds, or do not recur; codes such as V57 beside 250 are many, and do.
	if words >= leastCodes && 8*words >= float64(slack)*numbers && float64(p.others.all) >= 2*words &&
		20*p.others.all >= slack*p.cells {
		return false
	}
	return 2*slack*p.numbers.all > p.cells || float64(slack)*numbers >= 4*words
}

// MayBeCodes reports whether a column of numbers may name things, such as customers.
func (p *Profile) MayBeCodes() bool {
	return p != nil && p.whole == p.numbers.all &&
		(p.wereCodes || 10*p.falls > p.cells && p.numbers.distinct() >= manyCodes)
}

// lettersPair reports whether the single letters, if any, can be booleans: F beside N is not,
// unless the column also has them in plainer spellings.
func (p *Profile) lettersPair() bool {
	return p.letters&yesNo == 0 || p.letters&trueFalse == 0 || p.letters == yesNo|trueFalse ||
		p.letters&spelledOut != 0 || p.bits > 0
}

// A letterSet has a bit for each of truthLetters.
type letterSet int

const (
	truthLetters = "yntf"

	yesNo     letterSet = 0b0011
	trueFalse letterSet = 0b1100

	spelledOut letterSet = 0b10000 // a whole word, such as yes
)

func (s letterSet) hasPair() bool { return s&yesNo == yesNo || s&trueFalse == trueFalse }

// NamedAsID reports whether a name surely or likely marks an identifier. Counting
// up is not enough by itself: dropping a real input costs far more than keeping
// a row number.
func NamedAsID(name string) (sure, likely bool) {
	lower := strings.ToLower(name)
	likely = strings.HasSuffix(lower, "id") // but so does "paid"
	sure = likely && len(name) > 2 && name[len(name)-2] == 'I' && unicode.IsLower(rune(name[len(name)-3]))
	words := strings.FieldsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) })
	for _, word := range words {
		switch word {
		case "id", "rowid", "uid", "uuid":
			sure = true
		case "index", "idx", "key", "row", "rownum", "line", "no", "nr", "num", "number",
			"serial", "seq", "record", "unnamed", "column":
			likely = true
		}
	}
	return sure, likely || name == "#" || name == ""
}
