// Package terraform turns any Terraform or OpenTofu provider into managed resources, by driving its
// unmodified binary over the plugin protocol.
//
// A [Release] is one version of one provider. It lists and describes kinds, and needs no API server:
//
//	release, err := terraform.Open(ctx, terraform.Binary{Source: "hashicorp/aws", Version: "6.46.0", Path: path}, cacheDir, dialect)
//	for _, kind := range release.Kinds() { // or Find
//		example, err := release.Example(kind)
//		definitions, err := release.CRDs(kind)
//	}
//	definitions := release.ConfigCRDs()
//
// [Release.Provider] is what package managed and the providerconfig controller run. [Release.Activate]
// starts the life cycle of a kind, before or while they run:
//
//	err = release.Activate(kind)
//	go managed.Run(ctx, client, log, release.Provider(), options)
//	go providerconfig.Run(ctx, client, log, release.Provider())
//
// Activate every kind whose CRD is already installed before they start, or a config that is being deleted
// would not know of its users.
//
// To change version, open the other Release, end that context and wait for both to return, update the
// CRDs through crd.KeepRetired, activate the same kinds and run again. State is upgraded as it is read.
//
// Kinds with several versions are converted by package managed/conversion, which the API server calls.
package terraform
