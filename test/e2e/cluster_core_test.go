package e2e

import (
	"path"
	"reflect"
	"runtime"
	"testing"
)

// TestCoreInACluster runs tests of the core once more. Under this name, sharedPlane gives them the chart's plane.
// TestCompositePrunes is left out, as it needs a server that has no Deployments.
func TestCoreInACluster(t *testing.T) {
	t.Parallel()
	p := clusterPlane(t)
	// Before the others, since the brake would add what they delete to the changes that it holds.
	t.Run("the brake", func(t *testing.T) { checkBrakeOnNestedComposites(newApprovalRig(t, p)) })
	for _, test := range []func(*testing.T){
		TestClaimCannotTakeOrDeleteAnotherXR, TestClaimThatLosesARaceForAnXRDoesNotOverwriteIt, TestClaimNamesItsXRBeforeMakingIt,
		TestClaimGetsAnXRThatWasSetAsideForIt, TestClaimNeverGetsASecondXR, TestClaimAndXRAreRestoredInEitherOrder,
		TestARestoredClaimStartsAfreshOnlyWhenTold, TestAClaimsNextXRFindsWhatTheLastOneLeft, TestClaimSecretFollowsTheXRs,
		TestClaimSecretHasOnlyTheKeysThatTheXRDAllows, TestClaimNeitherOverwritesNorCopiesAnothersSecret, TestClaimWarnsOfASecretThatWillNeverCome,
		TestAPrunedChildNeverPassesForTheAdministrators, TestASecretThatLostItsOwnerStaysWithItsTenant, TestClaimAndItsXRStayInStep,
		TestClaimSaysWhyItsXRFails, TestClaimShowsTheConditionsMeantForIt, TestClaimChoosesItsRevision, TestClaimPauses, TestClaimDeletePolicies,
		TestAClaimCannotBeDeletedWithOrphaning, TestOrphanedChildrenStayAndARestoreAdoptsThem, TestLostReferencesAreFoundAgain,
		TestReferencesDoNotCaptureWhatIsNotTheComposites, TestANamesakeIsTakenOverOnlyWhenHandedOver,
		TestAChangeOfKindNeedsConsentIfSomethingHangsOnIt, TestDependenciesAreMadeFirstAndDeletedLast, TestADependencyDeletedByHandComesBack,
		TestCompositionSelection, TestDefaultAndEnforcedCompositions, TestRevisionPolicies, TestCompositeKeepsItsChildren,
		TestAFailingPipelineChangesNothing, TestOneInvalidChildDoesNotStopTheOthers, TestAKindThatAppearsLaterIsComposedAtOnce,
		TestARequiredSourceThatGoesMissingHoldsTheChild, TestConvertingNullNamesThePatch, TestCompositeStatus, TestAPausedCompositeIsLeftAlone,
		TestABurstOfChangesIsThrottled, TestModeResources, TestAFailedStepLeavesItsConditionsUnknown,
		TestAChangedEnvironmentConfigRecomposesItsReaders, TestTheDocumentedTemplateComposes, TestKroDocumentedExample,
		TestKroReadinessSecretsAndLimits, TestLocalDriftIsUndoneByWatch, TestLocalContentFromASecret, TestLocalStaysInItsFolder,
		TestLocalDirectoryKeepsFilesThatItDoesNotOwn, TestLocalPathChangeIsAReplacement, TestManagedDocs, TestManagedKindsInKubectl,
		TestManagedOwnershipAcrossScopes, TestNop, TestOperationRunsOnce, TestOperationRetriesUpToItsLimit,
		TestOperationKeepsItsOutcomeThroughAnEdit, TestOperationsOnASchedule, TestOperationsThatWereMissed, TestOperationsOnAChange,
		TestPostgreSQLNamespacedKinds, TestPostgreSQLConfigThatLeadsElsewhere, TestPostgreSQLGivenPassword,
		TestASavedChildIsNotLeftToTheGarbageCollector, TestDeletingAManagedKindNeedsConsent, TestRevisionsFollowTheirComposition,
		TestRevisionsOfTheLongestName, TestRevisionsAreAdoptedAfterARestore, TestRevisionsOfBothModes, TestAUsageRefusesDeletionUntilTheLastOneGoes,
		TestARefusedDeletionIsReplayed, TestClusterScopedUsages, TestAUsageReachesAnotherNamespaceOnlyWithRightsThere,
		TestAComposedUsageOrdersDeletion, TestAUsageThatIsNoLongerComposedGoes, TestXRDDeletionNeedsConsentAndGoesInOrder,
		TestXRDDeletionWaitsForAnXRThatIsPartOfSomethingElse, TestXRDMakesADeletedCRDAgain, TestXRDAdoptsItsCRDsAfterARestore,
		TestXRDEditsTakeEffectAtOnce, TestXRDDropsStoredFieldsOnlyWithConsent, TestXRDMovesToAnotherVersion, TestXRDScopes,
		TestXRDMistakesAreRefused, TestXRDWithALongName, TestXRDLeavesAnotherCRDAlone, TestXRDForegroundDeletionOutlastsItsRoles,
	} {
		t.Run(path.Ext(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name())[1:], test)
	}
}
