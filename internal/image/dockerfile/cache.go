package dockerfile

import (
	"context"
	"encoding/json"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/oci"
)

// cacheFormat changes whenever the same instruction would give another layer.
const cacheFormat = 1

// addLayer gives the stage the layer that fill emits. The JSON form of step holds all that the layer depends on,
// beside the files so far. Of the builds that want the same layer, in any process, one makes it and the others wait.
func (s *stage) addLayer(ctx context.Context, step any, fill func(emit sandbox.FileFunc) error) error {
	encoded, err := json.Marshal([]any{cacheFormat, s.files, step})
	if err != nil {
		return err
	}
	key := "layer " + string(blob.Sum(encoded))
	unlock, err := s.Store.Lock(ctx, key)
	if err != nil {
		return err
	}
	defer unlock()
	if digest, ok := s.Store.Lookup(key); ok {
		s.log("  (cached)")
		s.files = digest
		return nil
	}
	if s.files, err = s.storeLayer(ctx, fill); err != nil {
		return err
	}
	return s.Store.SetName(oci.Name{Key: key, Digest: s.files})
}
