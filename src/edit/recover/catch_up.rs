//! Makes the voters' logs end alike, so that the same records can be appended to all.

use super::copy::VettedCopy;
use super::mend::{Goal, mend};
use crate::advice::CommandLine;
use crate::copies::SurveyedLog;
use crate::edit::append::Member;
use crate::edit::error::{Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::{Report, Target, voters};
use crate::log::DamageKind;

/// Voters that stopped one after another rarely end alike, and they cannot catch up without reaching each other.
pub fn caught_up(targets: Vec<Target>, report: &mut Report) -> Result<Vec<Member>> {
    let members = targets.into_iter().map(Member::as_it_is).collect::<Result<Vec<_>>>()?;
    let Some(best) = Member::best_of(&members) else { return Ok(members) };
    let electorate = voters::Electorate::of(&best.target.node, &voters::latest_quorum(&best.survey.log)?);
    let level = |member: Member| {
        let node = &member.target.node;
        let is_alike = member.survey.reach() == best.survey.reach() && !is_only_torn(&member);
        if is_alike || !electorate.includes(node) {
            return Ok(member);
        }
        for copy in [&member, &best].into_iter().filter(|copy| !is_only_torn(copy)) {
            copy.survey.require_sound(copy.node(), Strictness::Framed)?;
        }
        let (own, lender, mut own_report) =
            (VettedCopy::of(node)?, VettedCopy::of(&best.target.node)?, Report::default());
        let layout = mend(&own, &[&lender], Goal { cut_at: None, is_only_voter: false }, &mut own_report)?;
        if own_report.loses_committed {
            let level = CommandLine::kraftlog("recover log")
                .path(&node.path)
                .path_option("--from-copy", &best.target.node.path);
            return refuse(
                format!("bringing {} level may lose committed records", node.label()),
                format!("do that first: `{level}` says what is at stake"),
            );
        }
        report.absorb(own_report, Some(node.label()));
        let patch = layout.patch(&node.log, &member.target.folder)?;
        Ok(Member { survey: SurveyedLog::of(&patch.preview(&member.target.folder)?)?, patch, ..member })
    };
    members.into_iter().map(level).collect()
}

/// Whether its one flaw is the half-written last batch that a crash leaves.
fn is_only_torn(member: &Member) -> bool {
    matches!(&member.survey.damage[..], [damage] if damage.kind == DamageKind::TornTail && damage.resumes_at.is_none())
}
