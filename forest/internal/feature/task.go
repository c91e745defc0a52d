package feature

import "math"

// AfterTask makes s the features of base, after one whose category is the row's task. It
// serves stored rows, and adopts no input itself.
func (s *Set) AfterTask(base *Set) {
	if len(s.List) == 1+len(base.List) {
		return
	}
	s.Groups, s.first = base.Groups, append([]float64{math.NaN()}, base.first...)
	s.List = append([]Feature{{Input: -1, Categorical: true}}, base.List...)
	for j := range s.List {
		s.List[j].Input++
	}
	s.arrange()
}
