package expr

import "testing"

func TestTextSpellsAValueAlikeAloneAndAmongWords(t *testing.T) {
	for source, want := range map[string]string{`${= ["a", 1] }`: `["a",1]`, `of ${= ["a", 1] }`: `of ["a",1]`} {
		template, err := NewScope().Template("message", source)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := template.Text(NewBudget(), nil); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
}
