// Build with `adworlds paper DIR`, which puts the results in DIR at /results.

#import "helpers/layout.typ": styled

#show: styled.with("What does it cost to set an advertising budget by SHAP?", "The adworlds contributors")

#include "sections/abstract.typ"
#include "sections/introduction.typ"
#include "sections/related.typ"
#include "sections/identities.typ"
#include "sections/design.typ"
#include "sections/budgets.typ"
#include "sections/workflow.typ"
#include "sections/intervals.typ"
#include "sections/rough.typ"
#include "sections/experiments.typ"
#include "sections/audit.typ"
#include "sections/cases.typ"
#include "sections/verdicts.typ"
#include "sections/limits.typ"
#include "sections/conclusion.typ"
#include "sections/guide.typ"

#bibliography("references.bib", title: "References", style: "association-for-computing-machinery")
