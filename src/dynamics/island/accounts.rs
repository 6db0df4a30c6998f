//! Opens and closes the [`EnergyAccount`]s of an island.

use super::energy::EnergyAccount;
use super::history::Histories;
use super::solver::IslandSolver;
use crate::collision::Response;
use crate::dynamics::union_find::UnionFind;

impl IslandSolver<'_> {
    fn energy_error(&self, member: usize) -> Option<f64> {
        self.context.histories.energy_errors.get(self.bodies.volume(member).0)
    }

    /// Whether a member has an elastic pair, or an account from earlier frames.
    fn needs_account(&self, member: usize) -> bool {
        let is_elastic = |&pair: &usize| matches!(self.pairs[pair].response, Response::Solid(material) if material.restitution >= 1.0);
        self.pairs.pairs_of(member).iter().any(is_elastic) || self.energy_error(member).is_some()
    }

    /// Whether nothing but its links and its constant acceleration does work on a body.
    fn is_conservative(&self, body: usize) -> bool {
        body == self.bodies.world() || {
            let (handle, volume) = self.bodies.volume(body);
            self.bodies.list[body].is_conservative()
                && !volume.is_changed
                && self.context.world.components.buoyancy.get(handle).is_none()
        }
    }

    /// Opens an account for each set of linked bodies that needs one, and ought to keep its energy.
    pub(super) fn open_accounts(&mut self) {
        let (count, edges) = (self.bodies.members.len(), &self.linkage.edges);
        if !self.soft.islands.is_empty()
            || !edges.iter().flatten().any(|&body| body < count && self.needs_account(body))
        {
            return;
        }
        let mut sets = UnionFind::new(count);
        edges.iter().filter(|edge| edge[1] < count).for_each(|&edge| sets.union(edge));
        let roots: Vec<usize> = (0..count).map(|member| sets.find(member)).collect();
        let mut is_open = vec![false; count];
        edges
            .iter()
            .flatten()
            .filter(|&&body| body < count)
            .for_each(|&member| is_open[roots[member]] |= self.needs_account(member));
        for edge in edges {
            is_open[roots[edge[0]]] &= edge.iter().all(|&body| self.is_conservative(body));
        }
        for spring in &self.linkage.springs {
            is_open[roots[spring.first_body()]] &= spring.spring.damping == 0.0;
        }
        for mechanism in &self.linkage.mechanisms {
            mechanism.bodies().take(1).for_each(|body| is_open[roots[body]] &= mechanism.is_conservative());
        }

        let (mut accounts, mut account_of) = (Vec::<EnergyAccount>::new(), vec![None; count]);
        for (member, &root) in roots.iter().enumerate().filter(|&(_, &root)| is_open[root]) {
            // The root of a set is its lowest member, so it comes first.
            let account = *account_of[root].get_or_insert(accounts.len() as u32);
            if member == root {
                accounts.push_mut(EnergyAccount::default()).error = self.energy_error(root).unwrap_or(0.0);
            }
            account_of[member] = Some(account);
            accounts[account as usize].bodies.push(member);
        }
        for (index, spring) in self.linkage.springs.iter().enumerate() {
            account_of[spring.first_body()]
                .into_iter()
                .for_each(|account| accounts[account as usize].springs.push(index));
        }
        accounts.iter_mut().for_each(|account| account.begin_frame(&self.bodies.list, &self.linkage.springs));
        (self.linkage.accounts, self.linkage.account_of) = (accounts, account_of);
    }

    /// Stores the errors that the accounts carry on. Resting contacts end an account. A joint that meets its limit, or
    /// a rope that goes taut, loses energy rightly, so nothing is measured in such a frame.
    pub(super) fn close_accounts(&self, histories: &mut Histories) {
        let linkage = &self.linkage;
        for account in linkage
            .accounts
            .iter()
            .filter(|account| !account.bodies.iter().any(|&body| self.contacts.has_contacts(body)))
        {
            let mut mechanisms = account.bodies.iter().filter_map(|&body| linkage.mechanism_of(body));
            let has_met_limit = mechanisms.any(|mechanism| linkage.mechanisms[mechanism].has_met_limit());
            let gain = account.gain(&self.bodies.list, &linkage.springs).filter(|_| !has_met_limit);
            histories.energy_errors.push(self.bodies.volume(account.bodies[0]).0, account.error + gain.unwrap_or(0.0));
        }
    }
}
