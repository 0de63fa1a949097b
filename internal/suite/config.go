package suite

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trialbox/trialbox/internal/image"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

// A Config is what trialbox.yaml says.
type Config struct {
	Providers map[string]model.Provider `json:"providers,omitempty" jsonschema:"Servers of models, by the name that comes before the slash in PROVIDER/NAME."`
	Images    image.Settings            `json:"images,omitzero" jsonschema:"Where images come from."`
}

// LoadConfig reads a trialbox.yaml. A missing file is the zero Config.
func LoadConfig(path string) (Config, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil
	}
	var config Config
	var mistakes yamlfile.Mistakes
	if root := yamlfile.Read(os.DirFS(filepath.Dir(path)), filepath.Base(path), path, &mistakes); root != nil {
		newFormat().Decode(root, "the configuration", &config)
		for name, provider := range config.Providers {
			validate(cmp.Or(root.Find("providers", name), root), provider)
		}
	}
	if err := mistakes.Err(); err != nil {
		return Config{}, err
	}
	for pattern, other := range config.Images.Substitute {
		if image.IsPath(other) && !filepath.IsAbs(other) {
			absolute, err := filepath.Abs(filepath.Join(filepath.Dir(path), other))
			if err != nil {
				return Config{}, err
			}
			config.Images.Substitute[pattern] = absolute
		}
	}
	return config, nil
}

func validPattern(pattern string) error {
	if strings.Contains(pattern, "*") {
		return nil
	}
	return image.ValidReference(pattern)
}

func validSubstitute(other string) error {
	if image.IsPath(other) || image.IsDigest(other) {
		return nil
	}
	return validRegistryImage(other)
}
