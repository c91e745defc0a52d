package synth

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// The samples look like a business's own files, so that the manual can be followed
// without any. Their rules are invented, and do not change.

// A sampleFunc returns the cells of a row, counted from 0: strings and numbers.
type sampleFunc func(r random, row int) []any

// firstDay is a Monday.
var firstDay = time.Date(2025, time.January, 6, 0, 0, 0, 0, time.UTC)

const toTheMinute = "2006-01-02 15:04"

var customers = Generator{
	Name:    "customers",
	Doc:     "subscribers, and whether each one churned",
	Target:  "churned",
	columns: strings.Fields("customer region plan bill months logins support_calls autopay churned"),
	sample:  sampleCustomer,
}

func sampleCustomer(r random, _ int) []any {
	plan, months, logins := r.IntN(3), r.Whole(1, 48), r.Whole(0, 30)
	calls, autopay := math.Floor(1.5*r.ExpFloat64()), r.Float64() < 0.6
	logOdds := -3.5 + 0.9*calls - 1.2*indicator(autopay) + 3*indicator(months <= 6)
	if logins < 8 { // the dearer the plan, the sooner it is given up when unused
		logOdds += 2 + float64(plan)
	}
	return []any{
		fmt.Sprintf("C%08d", r.IntN(1e8)), pick(r, "north", "south", "east", "west"),
		[]string{"basic", "plus", "pro"}[plan], hundredths(r.Uniform(9, 15) * float64(plan+1)),
		months, logins, calls, answer(autopay), answer(happens(r, logOdds)),
	}
}

var payments = Generator{
	Name:    "payments",
	Doc:     "100 card payments a day; a few are frauds, which are reported within two weeks",
	Target:  "fraud",
	columns: strings.Fields("id time amount shop abroad new_device reported fraud"),
	sample:  samplePayment,
}

func samplePayment(r random, row int) []any {
	const gap = 24 * time.Hour / 100
	when := firstDay.Add(time.Duration(row)*gap + time.Duration(r.Int64N(int64(gap))))
	amount := hundredths(math.Exp(r.Normal(3.5, 1)))
	shop := pick(r, "groceries", "fuel", "clothes", "travel", "electronics", "gifts")
	abroad, newDevice := r.Float64() < 0.15, r.Float64() < 0.15
	resaleable := amount > 60 && (shop == "electronics" || shop == "gifts")
	fraud := happens(r, -7+3.5*indicator(resaleable)+2.5*indicator(abroad)+3.5*indicator(newDevice))
	reported := ""
	if fraud {
		reported = when.AddDate(0, 0, 1+r.IntN(12)).Format(time.DateOnly)
	}
	return []any{
		fmt.Sprintf("P%08d", r.IntN(1e8)), when.Format(toTheMinute), amount, shop,
		answer(abroad), answer(newDevice), reported, answer(fraud),
	}
}

var sales = Generator{
	Name:    "sales",
	Doc:     "three stores' daily sales, which rise at weekends and with a promotion",
	Target:  "sales",
	columns: strings.Fields("date store promotion sales"),
	sample:  sampleSales,
}

func sampleSales(r random, row int) []any {
	stores, usual := []string{"harbour", "market", "station"}, []float64{40, 120, 75}
	byWeekday := []float64{0.8, 0.8, 0.9, 1, 1.2, 1.5, 1.3}
	day, store, promotion := row/len(stores), row%len(stores), r.Float64() < 0.15
	mean := usual[store] * byWeekday[day%7] * (1 + 0.5*indicator(promotion))
	return []any{
		firstDay.AddDate(0, 0, day).Format(time.DateOnly), stores[store], answer(promotion),
		max(math.Round(r.Normal(mean, math.Sqrt(mean))), 0),
	}
}

var pump = Generator{
	Name:    "pump",
	Doc:     "a healthy pump's readings, which all follow its speed; no target",
	columns: strings.Fields("time speed flow pressure power temperature"),
	sample:  samplePump,
}

func samplePump(r random, row int) []any {
	load := r.Uniform(0.5, 1)
	read := func(value, noise float64) float64 { return hundredths(r.Normal(value, noise)) }
	return []any{
		firstDay.Add(time.Duration(row) * time.Minute).Format(toTheMinute), math.Round(3000 * load),
		read(80*load, 1), read(6*load*load, 0.1), read(15*load*load*load, 0.2), read(35+30*load, 1.5),
	}
}

var tickets = Generator{
	Name:    "tickets",
	Doc:     "customers' messages, and the team that answered each; 5% went to a team at random",
	Target:  "team",
	columns: strings.Fields("ticket message team"),
	sample:  sampleTicket,
}

// A team's messages each join two of its subjects to two of its complaints.
var teams = []struct {
	name                 string
	subjects, complaints []string
}{
	{
		"billing",
		[]string{"invoice", "payment", "refund", "receipt", "subscription fee", "card"},
		[]string{"was charged twice", "shows the wrong amount", "includes extra tax", "lacks the discount"},
	},
	{
		"delivery",
		[]string{"parcel", "package", "shipment", "box", "order", "pallet"},
		[]string{"never arrived", "came damaged", "is stuck at the depot", "was lost by the courier"},
	},
	{
		"technical",
		[]string{"app", "website", "login page", "browser plugin", "editor", "installer"},
		[]string{"keeps crashing", "rejects my password", "freezes after the update", "gives an error"},
	},
}

func sampleTicket(r random, _ int) []any {
	team := pick(r, teams...)
	message := fmt.Sprintf("%s %s %s and the %s %s", pick(r, "The", "My", "Our"),
		pick(r, team.subjects...), pick(r, team.complaints...), pick(r, team.subjects...), pick(r, team.complaints...))
	if r.Float64() < 0.05 {
		team = pick(r, teams...)
	}
	return []any{fmt.Sprintf("T%08d", r.IntN(1e8)), message, team.name}
}

func pick[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

func happens(r random, logOdds float64) bool { return r.Float64() < 1/(1+math.Exp(-logOdds)) }

func answer(yes bool) string { return noYes[int(indicator(yes))] }

func hundredths(v float64) float64 { return math.Round(100*v) / 100 }
