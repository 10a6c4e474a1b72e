// Package untranslated keeps kubectl in English. Import it for that effect.
//
// kubectl unpacks its translations while the process starts, whatever command is run. Go initialises packages
// that do not depend on each other in the order of their paths, so this one comes before kubectl's commands.
package untranslated

import "k8s.io/kubectl/pkg/util/i18n"

func init() {
	_ = i18n.SetLoadTranslationsFunc(func() error { return nil }) // If it is too late, the start is only slower.
}
