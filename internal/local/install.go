package local

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// The build that is known to import and serve the default model. Without the
// cpu pin, conda-forge picks a CUDA build of over a gigabyte.
const ollamaPackage = "ollama=0.24"

func (e *Engine) prefix() string { return filepath.Join(e.Dir, "ollama") }

// Binary returns the path of ollama, or "" if it is not installed.
func (e *Engine) Binary() string {
	return firstOnPath("ollama", filepath.Join(e.prefix(), "bin", "ollama"), filepath.Join(e.prefix(), "Library", "bin", "ollama"))
}

// Installer returns the path of a program that can install ollama, or "".
func Installer() string { return firstOnPath("micromamba", "mamba", "conda") }

// InstallLine returns the command that installs ollama on this system.
func InstallLine() string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install ollama"
	case "windows":
		return "winget install Ollama.Ollama"
	}
	return "curl -fsSL https://ollama.com/install.sh | sh"
}

func firstOnPath(names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// ollama returns the path of ollama, after installing it if the user agrees.
func (e *Engine) ollama(ctx context.Context) (string, error) {
	if binary := e.Binary(); binary != "" {
		return binary, nil
	}
	installer := Installer()
	if installer == "" {
		return "", fmt.Errorf("a local model needs Ollama. Install it with:\n\n  %s", InstallLine())
	}
	if !e.UI.Confirm(fmt.Sprintf("A local model needs Ollama. Install it into %s with %s?", e.prefix(), filepath.Base(installer))) {
		return "", fmt.Errorf("a local model needs Ollama. Add --yes to let feint install it into its cache, or install it with:\n\n  %s", InstallLine())
	}
	unlock, err := e.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	if binary := e.Binary(); binary != "" { // another feint was quicker
		return binary, nil
	}

	e.UI.Progress("Installing Ollama", 0, 0)
	spec := ollamaPackage
	if runtime.GOOS != "darwin" {
		spec += ".*=cpu*"
	}
	if err := os.RemoveAll(e.prefix()); err != nil { // what an interrupted install left
		return "", err
	}
	cmd := exec.CommandContext(ctx, installer, "create", "--yes", "--quiet", "--prefix", e.prefix(), "--override-channels", "--channel", "conda-forge", spec)
	output, err := cmd.CombinedOutput()
	if binary := e.Binary(); err == nil && binary != "" {
		return binary, nil
	}
	return "", fmt.Errorf("%s could not install Ollama: %s\nInstall it with:\n\n  %s", filepath.Base(installer), lastLines(string(output)), InstallLine())
}
