//! Tasks that run in other processes. `deploy/ray` tests the same on Ray.

use crate::support::{Daemon, FAMILY};

#[test]
fn workers_give_the_result_of_one_machine_and_cannot_pass_off_another() {
    let (alone, shared) = (Daemon::start(&[FAMILY]), Daemon::start(&[FAMILY, "--cluster"]));
    let (snapshot, result) = (shared.file("snapshot", ""), shared.file("result", ""));
    assert!(alone.run(&["tasks", &snapshot]).error().contains("--cluster"));

    let mut stages = 0;
    while let Some(tasks) =
        Some(shared.run(&["tasks", &snapshot]).ok()).filter(|tasks| !tasks.is_empty())
    {
        stages += 1;
        for task in tasks.lines().rev() {
            let cut = shared.file("cut", &std::fs::read(&snapshot).unwrap()[..100]);
            assert!(shared.run(&["work", &cut, task, &result]).error().contains("damaged"));
            assert!(
                shared
                    .run(&["submit", task, &shared.file("junk", [0xff; 3])])
                    .error()
                    .contains("own check")
            );
            shared.run(&["work", &snapshot, task, &result]).ok();
            assert_eq!(
                [(); 2].map(|()| shared.json(&["submit", task, &result])["wanted"].clone()),
                [true, false]
            );
        }
    }
    assert!(stages > 0);
    alone.settle();
    for verb in [&["features", "--members"][..], &["models", "--members"], &["missing"]] {
        assert_eq!(shared.json(verb), alone.json(verb));
    }
}
