package display

import (
	"fmt"

	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
)

// AddOutlook shows what a model that forecasts has found, and its score at each step ahead.
func (p *Page) AddOutlook(o *frontend.Outlook) {
	if o.Step == "" {
		p.Paragraph("There is no forecast yet: it needs a series with values at two times.")
		return
	}
	found := fmt.Sprintf("%s series with a step of %s", o.Series, o.Step)
	if o.Seasons != "" {
		found += "; seasons of " + o.Seasons + " steps"
	}
	if p.Paragraph("%s.", found); o.Inputs != "" {
		p.Line("Taken as known in advance, in the scores too: %s.", phrase.OneLine(o.Inputs))
	}
	if len(o.Ahead) == 0 {
		p.Paragraph("There is no score yet: it needs longer series.")
		return
	}
	const most = 16
	every := (len(o.Ahead) + most - 1) / most
	p.Paragraph("Steps ahead\tmean absolute error\tseasonal naive\trelative\tinterval coverage")
	for i, s := range o.Ahead {
		if i > 0 && (i+1)%every != 0 && i < len(o.Ahead)-1 {
			continue
		}
		relative := ""
		if s.Relative != nil {
			relative = threePlaces(*s.Relative)
		}
		p.Line("  %d\t%s\t%s\t%s\t%s", s.Step, phrase.Rounded(s.MAE), phrase.Rounded(s.NaiveMAE), relative,
			phrase.Percent(s.Coverage))
	}
	p.Line("Each was forecast from earlier values alone. Relative counts all series alike; below 1 is better.")
}
