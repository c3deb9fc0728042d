package site

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"lead/internal/config"
	"lead/internal/git"
	"lead/internal/site/secret"
)

// UserSecrets learns the secrets of the user's environment and checkout, whether or not an agent is given them.
func UserSecrets(ctx context.Context, repo *git.Repo, cfg config.Config) (*secret.Redactor, error) {
	included, err := repo.Checkout.Included(ctx)
	known := &secret.Redactor{}
	known.LearnEnvironment(append(os.Environ(), "store="+cfg.Store))
	for _, name := range slices.DeleteFunc(included, inDependencies) {
		learnFiles(known, filepath.Join(repo.Root, name))
	}
	for _, path := range slices.Concat(secret.ProjectFiles(repo.Top), secret.ProjectFiles(repo.Root)) {
		learnFiles(known, path)
	}
	return known, err
}

// Secrets holds what the sites' processes were given, such as an agent's own key.
func (s *Sites) Secrets() *secret.Redactor { return &s.redactor }
