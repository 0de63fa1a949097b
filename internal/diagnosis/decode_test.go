package diagnosis

import (
	"encoding/json"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Random values fill every field, so a new one cannot be left out of the decoder.
func TestEveryFieldIsDecoded(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 20 {
		value, _ := quick.Value(reflect.TypeFor[Diagnosis](), random)
		want := value.Interface().(Diagnosis)
		data, _ := json.Marshal(want)
		got, err := Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		asFloats := cmp.Comparer(func(a, b int) bool { return float64(a) == float64(b) })
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), asFloats); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
	}
	if _, err := Decode([]byte(`{"check": "cu`)); err == nil {
		t.Error("a cut diagnosis was read")
	}
}
